# Spends most of its time in a loop around one call that sees 16 classes.
# Usage: ruby --yjit megamorphic.rb [ROUNDS] [fixed]
ROUNDS = Integer(ARGV.fetch(0, 5000))

class Shape
  def initialize(side) = @side = side
  def area = @side * @side
end

def total_area(shapes)
  sum = i = 0
  while i < shapes.size
    sum += shapes[i].area
    i += 1
  end
  sum
end

def labels(count) = Array.new(count) { |i| "shape #{i}" }.sort

kinds = ARGV[1] == "fixed" ? [Shape] : Array.new(16) { Class.new(Shape) }
shapes = Array.new(2000) { |i| kinds[i % kinds.size].new(i % 7) }
puts ROUNDS.times.sum { total_area(shapes) + labels(60).size }
