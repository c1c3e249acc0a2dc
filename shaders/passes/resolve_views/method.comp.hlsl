// The method is written for a value's layout, and the buffer holds its `bool` as a `uint`.
// expect: 1 7
struct Lamp {
    bool is_on;
    int hours;
    void light(int more) { is_on = true; hours += more; }
};
RWStructuredBuffer<Lamp> lamps;

[numthreads(1, 1, 1)]
void main() { lamps[0].light(7); }
