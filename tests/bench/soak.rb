# Forks, loads libraries and starts threads for a long time, to show that profiling harms nothing.
#
#   jitview --profile --allocations -- ruby --yjit tests/bench/soak.rb [MINUTES]     20 by default
#
# It fails if a child hangs or crashes. It prints its rounds, and its memory after each quarter.
require "fiddle"

LIBRARIES = Dir[File.join(RbConfig::CONFIG["archdir"], "**/*.so")]
SYSTEM_LIBRARIES = %w[libexpat.so.1 libarchive.so.13 libncursesw.so.6]

def clock = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def work = Array.new(6000) { |n| [n.to_s * 9, n * n] }.sort.each { |pair| raise if pair.empty? }

def await(child)
  watcher = Process.detach(child)
  return if watcher.join(60)&.value&.success?

  Process.kill(:KILL, child) if watcher.alive?
  abort "child #{child} #{watcher.alive? ? "hung" : "ended with #{watcher.value}"}"
end

def round(number)
  loader = Thread.new { SYSTEM_LIBRARIES.each { |name| Fiddle.dlopen(name).close } }
  workers = Array.new(3) { Thread.new { work; sleep 0.002; eval("-> { #{number} }").call } }
  child = fork do
    begin
      require LIBRARIES[number % LIBRARIES.size]
    rescue LoadError, NameError
      # Some extensions load only after their Ruby part.
    end
    Thread.new { work }.join
    number.even? ? exit!(0) : exit
  end
  [loader, *workers].each(&:join)
  await(child)
  GC.compact if number % 200 == 0
end

quarter = Float(ARGV.fetch(0, 20)) * 15
rounds = 0
4.times do
  stop = clock + quarter
  (round(rounds += 1); sleep 0.25) while clock < stop
  puts "#{rounds} rounds, #{File.read("/proc/self/status")[/VmRSS:\s*(.*)/, 1]}"
end
