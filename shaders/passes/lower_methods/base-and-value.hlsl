RWStructuredBuffer<int> o;
struct Count { int n; int next() { return ++n; } };
struct Named : Count { int name; };
Count made() { Count count = { 5 }; return count; }
[numthreads(1, 1, 1)] void main() {
    Named named = { o[0], 2 };
    o[1] = named.next() + made().next();
    o[2] = named.n;
}
