// The place of an `out` argument is found before the call, even if its value is converted after.
// glslang 12 finds it after the call, and writes to the second element.
// expect: 5 0
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Storage { uint words[2]; };
uint next = 0u;
void produce(out int value) {
  value = 5;
  next++;
}
void main() {
  produce(words[next]);
}
