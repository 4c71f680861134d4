# What `require "jitstat"` loads. RUBYOPT can bring it into any Ruby, so it uses nothing recent.
if RUBY_ENGINE == "ruby"
  # With RUBY_BOX=1, Ruby loads a copy of the library from elsewhere, which must find the original.
  require(Thread.current[:jitstat_library] = File.expand_path("../jitstat.so", __FILE__))
  Thread.current[:jitstat_library] = nil
else
  warn "jitstat: built for CRuby, and this is #{RUBY_ENGINE}; nothing is recorded"
end

# Where the adapter could not start, a program that calls it must still run.
unless defined?(Jitstat)
  module Jitstat
    def self.mark(_name) end
    def self.phase(_name) yield end
    def self.start(_path) false end
    def self.stop() end
  end
end

module Jitstat
  # Profiles the block, prints the answer on stderr, and returns the block's value. With a path, it
  # keeps the trace there. Inside a recording that is already under way, the block is a phase.
  def self.profile(path = nil)
    require "tmpdir"
    folder = Dir.mktmpdir("jitstat") unless path
    owner = Process.pid
    begin
      started = start(path || File.join(folder, "trace.mp"))
    rescue Errno::EALREADY
      return phase("profile") { yield }
    end
    yield
  ensure
    stop if started
    if Process.pid == owner # and not a child that was forked in the block
      traces = path ? [File.expand_path(path)] : Dir.children(folder).map { |n| File.join(folder, n) }
      print_answer(traces) if started
      FileUtils.remove_entry(folder) if folder
    end
  end

  # $? is the program's, and each thread has its own.
  def self.print_answer(traces)
    jitview = File.expand_path("../../../bin/jitview", __dir__)
    $stderr.write(Thread.new { IO.popen([jitview, "--brief", *traces], &:read) }.value)
  rescue Errno::ENOENT
    warn "jitstat: #{jitview} is missing, so the profile cannot be shown"
  end
  private_class_method :print_answer
end
