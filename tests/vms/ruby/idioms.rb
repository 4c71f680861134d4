# Ways to defeat a JIT, each with its cure. Usage: ruby idioms.rb NAME slow|cured [CALLS]
# It prints the CPU time of the calls, in nanoseconds. Each case is a lambda that is given `slow`
# and returns the thing to call. That is given the call's number, negative while it warms up.
def classes(count, &body) = Array.new(count) { |n| Class.new { class_exec(n, &body) }.new }

def call_many(shapes, i) = shapes[i & 15].area
def call_two(shapes, i) = shapes[i & 1].area
def call_late(shapes, i) = shapes[i < 0 ? 0 : i & 1].area
def add(x) = x + x
def multiply(x) = x * x
def at(list, index) = list[index]
def forward(*arguments) = pair(*arguments)
def pair(a, _b) = a
def keywords(**options) = options[:a]
def keyword(a:) = a
def call_keywords(i) = keywords(a: i)
def call_keyword(i) = keyword(a: i)
def each_once(x) = yield(x)
def with_return(list) = list.each { return it }
def with_find(list) = list[0]
def limit = LIMIT + 1
def smallest(a, b) = [a, b].min
def smaller(a, b) = a < b ? a : b
def ask(ghost) = ghost.size
def byte_at(text, index) = text.getbyte(index)
def checked_byte_at(text, index) = index < text.bytesize ? text.getbyte(index) : nil
def dispatch(target, name) = target.send(name)

class Record
  def initialize(names) = names.each { instance_variable_set(it, 1) }
  def sum = @a + @b
  def bump = @a += 1
end

class Ghost
  def method_missing(*) = 1
end

class Solid
  def size = 1
  16.times { class_eval "def m#{it} = 1" }
end

def long_loop(count)
  i = x = 0
  (x = (x + i * 3 + (i >> 2) + (x >> 1) + (i & 7)) & 0xffff; i += 1) while i < count
end

def records(count, slow)
  Array.new(count) { |n| Record.new(slow ? [:"@x#{n}", :@a, :@b] : [:@x, :@a, :@b]) }
end

def shapes(count, slow)
  all = classes(count) { class_eval "def area = @area; def initialize = @area = 2" }
  slow ? all : [all[0]] * count
end

LIMIT = 1
HUGE = (1 << 62) - 1
NAMES = Array.new(16) { :"m#{it}" }

CASES = {
  megamorphic: ->(slow) { all = shapes(16, slow); ->(i) { call_many(all, i) } },
  polymorphic: ->(slow) { all = shapes(2, slow); ->(i) { call_two(all, i) } },
  late_class: ->(slow) { all = shapes(2, slow); ->(i) { call_late(all, i) } },
  many_shapes: ->(slow) { all = records(16, slow); ->(i) { all[i & 15].sum } },
  set_many_shapes: ->(slow) { all = records(16, slow); ->(i) { all[i & 15].bump } },
  two_shapes: ->(slow) { all = records(2, slow); ->(i) { all[i & 1].sum } },
  late_shape: ->(slow) { all = records(2, slow); ->(i) { all[i < 0 ? 0 : i & 1].sum } },
  add_overflow: ->(slow) { ->(i) { add(slow && i >= 0 ? HUGE : 2) } },
  multiply_overflow: ->(slow) { ->(i) { multiply(slow && i >= 0 ? HUGE : 2) } },
  late_float: ->(slow) { ->(i) { add(slow && i >= 0 ? 0.5 : 2) } },
  late_range: ->(slow) { list = [1, 2]; ->(i) { at(list, slow && i >= 0 ? 1.0 : 1) } },
  splat: ->(slow) { slow ? ->(i) { forward(i, 1) } : ->(i) { pair(i, 1) } },
  keyword_rest: ->(slow) { slow ? ->(i) { call_keywords(i) } : ->(i) { call_keyword(i) } },
  proc_block: ->(slow) { f = proc { it }; slow ? ->(i) { each_once(i, &f) } : ->(i) { each_once(i) { it } } },
  early_return: ->(slow) { a = [1]; slow ? ->(_) { with_return(a) } : ->(_) { with_find(a) } },
  minimum: ->(slow) { slow ? ->(i) { smallest(i, 1) } : ->(i) { smaller(i, 1) } },
  missing: ->(slow) { ghost = (slow ? Ghost : Solid).new; ->(_) { ask(ghost) } },
  send_names: ->(slow) { s = Solid.new; ->(i) { dispatch(s, NAMES[slow ? i & 15 : 0]) } },
  past_the_end: ->(slow) { ->(i) { slow ? byte_at("ab", i < 0 ? 0 : 5) : checked_byte_at("ab", 5) } },
  cold_loop: ->(slow) { ->(i) { (slow ? long_loop(4_000_000) : 4000.times { long_loop(1000) }) if i == 0 } },
  kept_rows: ->(_, rows = []) { ->(i) { rows << {id: i, tags: [i.to_s]} } },
  short_loops: ->(_) { ->(_) { long_loop(1000) } },
  many_methods: lambda { |_|
    sum = (["(x + 1 & 255)"] * 20).join(" + ")
    all = Array.new(300) { eval("->(x) { #{sum} }") }
    ->(i) { all.each { it.(i) } }
  },
  tracing: lambda { |slow|
    solid = Solid.new
    lambda do |i|
      TracePoint.new(:c_call) {}.enable {} if slow && i % 1000 == 0
      ask(solid)
    end
  },
  open_struct: lambda { |slow|
    require "rubygems"
    require "ostruct"
    kind = slow ? OpenStruct : Struct.new(:id, :price, keyword_init: true)
    ->(i) { kind.new(id: i, price: 2).then { |row| row.id + row.price } }
  },
  template: lambda { |slow|
    require "erb"
    template = ERB.new("<% rows.each do |row| %><li><%= row %></li><% end %>")
    view, rows = template.def_class(Struct.new(:rows), "render"), [1, 2, 3]
    ->(_) { slow ? template.result_with_hash(rows:) : view.new(rows).render }
  },
  template_text: lambda { |slow|
    require "erb"
    text = "<h1><%= 1 %></h1>\n" * 9
    kept = ERB.new(text)
    ->(_) { (slow ? ERB.new(text) : kept).src }
  },
  regexp: lambda { |slow|
    kept = Regexp.new("(\\w+)@(\\w+)")
    ->(_) { (slow ? Regexp.new("(\\w+)@(\\w+)") : kept).match?("a@b") }
  },
  deep_copy: lambda { |slow|
    settings = { name: "x", limits: (1..20).to_h { |n| [n, n.to_s] } }
    ->(i) { slow ? Marshal.load(Marshal.dump(settings)).update(id: i) : settings.merge(id: i) }
  },
  date: lambda { |slow|
    require "date"
    ->(_) { slow ? Date.parse("2024-05-06") : Date.strptime("2024-05-06", "%F") }
  },
  exception: ->(slow) { ->(i) { slow ? (raise ArgumentError if i.odd? rescue nil) : i.odd? } },
  singleton: lambda { |slow|
    lambda do |_|
      object = Solid.new
      def object.other = 1 if slow
      ask(object)
    end
  },
  constant: lambda { |slow|
    lambda do |i|
      Object.const_set(:LIMIT, Object.send(:remove_const, :LIMIT)) if slow && i % 100 == 0
      limit
    end
  },
  redefinition: lambda { |slow|
    solid = Solid.new
    lambda do |i|
      Solid.class_eval { def size = 1 } if slow && i % 100 == 0
      ask(solid)
    end
  },
}

abort CASES.keys.join(" ") if ARGV.empty?
work = CASES.fetch(ARGV[0].to_sym).call(ARGV[1] == "slow")
calls = Integer(ARGV.fetch(2, 1_000_000))
(-200...0).each { work.call(it) }
before = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :nanosecond)
calls.times { work.call(it) }
puts Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :nanosecond) - before
