# Builds jitview, and the adapter for the Ruby that runs this. The gem then holds a small
# installation, in the folder jitstat/prefix among its extensions.
require "etc"
require "rbconfig"

configured = system("cmake", "-S", File.expand_path("../../../..", __dir__), "-B", "build",
                    "-DBUILD_TESTING=OFF", "-DRuby_EXECUTABLE=#{RbConfig.ruby}",
                    "-DPython3_EXECUTABLE=")
abort <<~TEXT unless configured
  jitstat needs CMake and some libraries. On Debian or Ubuntu:
    apt-get install gcc make cmake pkgconf libmsgpack-dev libncurses-dev libglib2.0-dev libjson-c-dev libexpat1-dev libarchive-dev
TEXT

File.write("Makefile", <<~MAKE)
  all:
  \tcmake --build build --parallel #{Etc.nprocessors}
  install: all
  \tcmake --install build --strip --prefix "$(sitearchdir)/jitstat/prefix"
  \trm -rf build
  clean:
MAKE
