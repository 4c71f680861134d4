# Bundler looks for a gem's specification only at or just below the top of a repository.
Gem::Specification.new do |gem|
  gem.name = "jitstat"
  gem.version = File.read(File.join(__dir__, "CMakeLists.txt"))[/project\(jitstat VERSION (\S+)/, 1]
  gem.summary = "A profiler that says which line of a Ruby program to change, and how"
  gem.authors = ["The jitstat project"]
  gem.required_ruby_version = [">= 3.3", "< 4.1"]
  gem.requirements = ["Linux, CMake, and the libraries that the README lists"]
  gem.files = Dir.glob(%w[CMakeLists.txt README.md {docs,format,recorder,viewer}/**/*], base: __dir__)
                 .select { |path| File.file?(File.join(__dir__, path)) }
                 .grep_v(%r{/(target|__pycache__)/})
  gem.extensions = ["recorder/vms/ruby/gem/extconf.rb"]
  gem.require_paths = ["recorder/vms/ruby/gem/lib"]
  gem.bindir = "recorder/vms/ruby/gem/bin"
  gem.executables = ["jitview"]
end
