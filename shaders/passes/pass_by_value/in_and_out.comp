#version 450
// `total` goes in and comes out, and `digit` only comes out. The struct is then passed field by field.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Numbers { uint n, sum, last; };
struct Tally { uint sum; uint rounds; };
uint calls = 0u;
uint peel(uint number, inout Tally total, out uint digit) {
    digit = number % 10u;
    for (uint square = digit * digit; square > 0u; square /= 10u) total.sum += square % 10u;
    total.rounds += ++calls;
    return number / 10u;
}
void main() {
    Tally total = Tally(0u, 0u);
    uint digit;
    peel(peel(peel(n, total, digit), total, digit), total, digit);
    sum = total.sum + total.rounds;
    last = digit;
}
