# About a second of Ruby's standard library at work. Usage: ruby stdlib.rb [SCALE]
require "erb"
require "json"
require "optparse"
require "pp"
require "shellwords"
require "time"
require "tsort"
require "uri"
require "yaml"

ROUNDS = (Float(ARGV.fetch(0, 1)) * 200).ceil

PAGE = <<~HTML
  <h1><%= ERB::Util.h(title) %></h1>
  <% packages.each do |package| %>
    <a href="<%= package["home"] %>"><%= package["name"] %></a> <%= package["size"].round(1) %>
  <% end %>
HTML

def make_packages(random)
  Array.new(8) do |index|
    { "name" => "package-#{index}",
      "size" => random.rand * 1000,
      "home" => "https://example.org/packages/#{index}?version=#{random.rand(100)}",
      "released" => Time.at(1_700_000_000 + random.rand(10**7)).utc.rfc2822,
      "needs" => (0...index).select { random.rand(3).zero? } }
  end
end

def build_order(packages)
  each_package = ->(&visit) { packages.each_index(&visit) }
  each_need = ->(index, &visit) { packages[index]["needs"].each(&visit) }
  TSort.tsort(each_package, each_need)
end

def parse_options(line)
  options = {}
  OptionParser.new do |parser|
    parser.on("-j", "--jobs N", Integer)
    parser.on("--title TEXT")
    parser.on("--[no-]verbose")
  end.parse(Shellwords.split(line), into: options)
  options
end

def report(packages, round)
  options = parse_options("-j#{round} --title 'Round <#{round}>' --no-verbose")
  [ERB.new(PAGE).result_with_hash(title: options[:title], packages: packages),
   packages.map { |package| Time.parse(package["released"]).utc.iso8601 },
   packages.map { |package| URI.decode_www_form(URI.join(package["home"], "?a=b+c").query) },
   build_order(packages), packages].then { |parts| PP.pp(parts, +"", 60) }
end

random = Random.new(1)
checksum = (1..ROUNDS).sum do |round|
  packages = JSON.parse(JSON.generate(YAML.safe_load(YAML.dump(make_packages(random)))))
  report(packages, round).sum
end
puts "#{ROUNDS} rounds, checksum #{checksum}"
