//! Specialisation constants at other values than their defaults, on a driver.

use nanoshade::{MemoryIncludes, Options, Pipeline};
use nanoshade_vulkan::{BufferBinding, BufferKind, Device, validate};

/// With `N` at 5 and not 2, and the workgroup 3 wide and not 1, the shader leaves `expected` in `w`.
#[track_caller]
fn assert_leaves(globals: &str, body: &str, expected: &[u32]) {
    let text = format!(
        "#version 460\nlayout(local_size_x_id = 1) in;\nlayout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer B {{ uint w[]; }};\n{globals}\nvoid main() {{ {body} }}"
    );
    let device = Device::new().unwrap();
    for pipeline in Pipeline::ALL {
        for optimize in [false, true] {
            let mut options = Options::default();
            (options.pipeline, options.optimize) = (Some(pipeline), optimize);
            let spirv =
                nanoshade::compile("a.comp", &text, &options, &mut MemoryIncludes::default())
                    .unwrap()
                    .spirv;
            validate(&spirv).unwrap();
            let buffer = |binding| BufferBinding {
                set: 0,
                binding,
                kind: BufferKind::Storage,
                words: (0..64).map(|word| word * binding).collect(),
            };
            let mut buffers = [buffer(0), buffer(1)];
            device.dispatch_specialized(&spirv, &mut buffers, &[], &[(0, 5), (1, 3)]).unwrap();
            assert_eq!(&buffers[0].words[..expected.len()], expected, "{pipeline}, {optimize}");
        }
    }
}

#[test]
fn any_constant_expression_is_a_length() {
    let globals = "const ivec2 pair = ivec2(N, 7); float a[N > 3 ? N * 2 : 1], b[pair.yx.y + int(N == 5)], c[(N << 1) % 7 + 1];";
    assert_leaves(globals, "w[0] = a.length(); w[1] = b.length(); w[2] = c.length();", &[10, 6, 4]);
}

#[test]
fn the_size_of_the_workgroup_is_a_length() {
    let body = "part[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + 1u; barrier();
        w[gl_LocalInvocationIndex] = part[part.length() - 1 - gl_LocalInvocationIndex];";
    assert_leaves("shared uint part[gl_WorkGroupSize.x];", body, &[3, 2, 1, 0]);
}

#[test]
fn such_arrays_are_in_structs_and_parameters() {
    let globals = "struct S { uint first; uint rest[N]; };
        uint sum(uint a[N]) { uint s = 0u; for (int i = 0; i < a.length(); i++) s += a[i]; return s; }
        void fill(out uint a[N]) { for (int i = 0; i < N; i++) a[i] = uint(i); }";
    let body =
        "S s; s.first = 100u; fill(s.rest); w[gl_LocalInvocationIndex] = s.first + sum(s.rest);";
    assert_leaves(globals, body, &[110, 110, 110, 0]);
}

#[test]
fn such_an_array_ends_a_block() {
    let globals = "layout(binding = 1) buffer C { uint head; uint tail[N]; };";
    assert_leaves(globals, "w[gl_LocalInvocationIndex] = tail[tail.length() - 1];", &[5, 5, 5, 0]);
}
