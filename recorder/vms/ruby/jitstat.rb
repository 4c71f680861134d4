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
    def self.mark(name) end
    def self.phase(name) yield end
    def self.start(path) false end
    def self.stop() end
  end
end
