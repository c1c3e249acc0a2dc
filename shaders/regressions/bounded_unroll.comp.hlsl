// `[unroll(n)]` ends each kind of loop after n rounds.
// buffer: 9
// expect: 9 3 2 4 1
RWStructuredBuffer<int> words;

[numthreads(1, 1, 1)]
void main() {
    int rounds = words[0];
    [unroll(3)] for (int i = 0; i < rounds; i++) words[1]++;
    [unroll(2)] while (words[2] < rounds) words[2]++;
    [unroll(4)] do { words[3]++; continue; } while (words[3] < rounds);
    [unroll(5)] for (int j = 8; j < rounds; j++) words[4]++;
}
