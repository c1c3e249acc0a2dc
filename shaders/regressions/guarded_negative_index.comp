// The index folds to -1 in a round that never reaches it, and no constant index may be negative.
// buffer: 5
// expect: 5 6
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Storage { int limit; int sum; };
shared int row[3];
void main() {
  row = int[](2, 4, 8);
  for (int i = -1; i < 2; i++)
    if (i + limit >= 5) sum += row[i];
}
