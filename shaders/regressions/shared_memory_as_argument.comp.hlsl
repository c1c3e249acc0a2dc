// A method and an `inout` argument reach shared memory and buffers in place. Copying the whole
// back would undo what the other invocations have written.
// expect: 1 2 3 4 10 20 30 40 4
struct Row {
    uint cells[4];
    void set(uint at, uint value) { cells[at] = value; }
};
struct Results { Row copied; Row direct; uint count; };
RWStructuredBuffer<Results> results;
groupshared Row row;

void put(inout Row target, uint at) { target.set(at, 10 * (at + 1)); }
void count(inout uint total) { InterlockedAdd(total, 1); }

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    row.set(id, id + 1);
    put(results[0].direct, id);
    count(results[0].count);
    GroupMemoryBarrierWithGroupSync();
    results[0].copied.set(3 - id, row.cells[3 - id]);
}
