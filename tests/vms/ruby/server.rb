# A Sinatra application on a threaded server, with clients in another process. For each request it
# asks a slow service for eight prices: one after another, or with "cured" all at once.
# It prints the seconds that the clients took.
require "net/http"
require "sinatra/base"
require "webrick"

SERVICE = TCPServer.new("127.0.0.1", 0)

def price(item)
  TCPSocket.open("127.0.0.1", SERVICE.addr[1]) { |socket| socket.puts(item); socket.gets.to_i }
end

def prices(items)
  return items.map { |item| Thread.new { price(item) } }.map(&:value) if ARGV[0] == "cured"

  items.map { |item| price(item) }
end

class Phases
  def initialize(app) = @app = app

  def call(env)
    return @app.call(env) unless defined?(Jitstat)

    Jitstat.phase("#{env["REQUEST_METHOD"]} #{env["PATH_INFO"]}") { @app.call(env) }
  end
end

class Shop < Sinatra::Base
  use Phases
  get("/cart") { prices([*1..8]).sum.to_s }
  get("/health") { "ok" }
end

server = WEBrick::HTTPServer.new(BindAddress: "127.0.0.1", Port: 0, AccessLog: [],
                                 Logger: WEBrick::Log.new(File::NULL))
server.mount("/", Rack::Handler::WEBrick, Shop)

# The service and the clients stand for other machines, so they are not recorded.
outside = fork do
  Jitstat.stop if defined?(Jitstat)
  Thread.new do
    loop { Thread.new(SERVICE.accept) { |peer| sleep 0.01; peer.puts(peer.gets); peer.close } }
  end
  start = Time.now
  Array.new(2) do
    Thread.new do
      15.times { %w[/cart /health].each { |path| Net::HTTP.get("127.0.0.1", path, server[:Port]) } }
    end
  end.each(&:join)
  puts Time.now - start
end
Thread.new { Process.wait(outside); server.shutdown }
server.start
