//! Control flow that Direct3D would run otherwise than its source says, if it were left as written.

mod support;

use support::Folder;

const TEXTURE: &str = "Texture2D t; SamplerState s; RWBuffer<float> log; int n; float4 table[4];";

fn shader(code: &str) -> String {
    format!(
        "{TEXTURE} float4 main(float2 uv : UV, nointerpolation int k : K) : SV_Target {{ float4 c = 0; {code} return c; }}"
    )
}

/// The instructions that are inside a branch or a loop, once each pass is found to keep the meaning.
fn nested(code: &str) -> Vec<String> {
    let folder = Folder::with(&[("a.hlsl", &shader(code))]);
    folder.ok("check a.hlsl --target ps_5_0");
    let listing = folder.ok("fxc a.hlsl /Tps_5_0");
    let inside = listing.lines().filter(|line| line.starts_with(' '));
    inside.filter_map(|line| line.split_whitespace().next()).map(Into::into).collect()
}

fn has_gradient(instructions: &[String]) -> bool {
    let is_one = |name: &String| {
        ["sample", "sample_b", "lod"].contains(&&**name) || name.starts_with("deriv")
    };
    instructions.iter().any(is_one)
}

/// Draws with a pixel shader, and expects `value` in every channel of some pixels of the first row.
fn assert_draws(target: &str, uniform: f32, code: &str, pixels: &[u32], value: f32) {
    let probe = |x| format!("probe ({x}, 0) rgba ({value}, {value}, {value}, {value})\n");
    let text = format!(
        "[pixel shader]\nuniform float u;\n{code}\n[test]\nuniform 0 float4 {uniform} 0 0 0\ndraw quad\n{}",
        String::from_iter(pixels.iter().map(probe))
    );
    let ran = Folder::with(&[("a.shader_test", &text)])
        .run(&format!("test --target {target} a.shader_test"));
    assert!(ran.status == 0 && ran.out.contains("1 passed"), "{code}\n{}{}", ran.out, ran.said);
}

#[test]
fn no_gradient_of_a_computed_value_stays_where_pixels_part() {
    for code in [
        "if (uv.x > 0.5) c = t.Sample(s, uv * 8);",
        "[branch] if (uv.x > 0.5) c = t.SampleBias(s, uv * 8, 1); else c = fwidth(uv.x * uv.y);",
        "float2 st = uv * 8; if (uv.x > 0.5) return 0; c = t.CalculateLevelOfDetail(s, st);",
        "switch (int(uv.x)) { case 0: c = t.Sample(s, uv * 2); break; case 1: c = 1; break; }",
        "[loop] for (int i = 0; i < 20; i++) { c += t.Sample(s, uv); if (c.a > 1) break; uv += 0.1; }",
        "uint i = uv.x * 9; if (i < 4) c = t.Sample(s, uv + table[i].xy);",
        "float a[4] = { 0, 0, 0, 0 }; if (uv.x > 0) a[k & 3] = 1; if (a[n & 3] > 0) c = t.Sample(s, uv * 2);",
    ] {
        assert!(!has_gradient(&nested(code)), "{code}");
    }
}

#[test]
fn flow_that_a_quad_takes_together_keeps_its_gradients() {
    for code in [
        "if (n > k) c = t.Sample(s, uv * 8);",
        "if (uv.x > 0.5) c = t.Sample(s, uv);",
        "for (int i = 0; i < (n & 7); i++) c += t.Sample(s, uv * i);",
    ] {
        assert!(has_gradient(&nested(code)), "{code}");
    }
}

#[test]
fn only_effects_keep_the_condition_of_a_flattened_branch() {
    assert_eq!(
        nested("if (uv.x > 0.5) { c = t.Sample(s, uv * 8); log[0] = c.x; }"),
        ["store_uav_typed"]
    );
    assert!(nested("[flatten] if (n > 0) c = t.SampleLevel(s, uv, 0);").is_empty());
}

#[test]
fn a_loop_that_cannot_be_unrolled_is_refused_where_the_language_defines_its_gradients() {
    let glsl = "#version 450
        layout(binding = 0) uniform sampler2D t; layout(location = 0) in vec2 uv; layout(location = 0) out vec4 c;
        void main() { c = vec4(0); while (c.a < 1) c += texture(t, uv + c.xy); }";
    let hlsl = shader("while (c.a < 1) c += t.Sample(s, uv + c.xy);");
    let folder = Folder::with(&[("a.hlsl", &hlsl), ("a.frag", glsl)]);
    folder.fails(
        "fxc a.hlsl /Tps_4_0",
        "a loop that neighbouring pixels may leave in different rounds",
    );
    folder.ok("compile a.frag --target ps_4_0");
}

/// The even pixels leave early, and their odd neighbours still need their values.
#[test]
fn a_gradient_sees_the_values_of_pixels_that_left() {
    for code in [
        "if (is_even) return 0; return ddx(x * u);",
        "if (u < 0) return 0; if (u > 1) { if (is_even) return 0; } x *= u; if (u > 2) { if (x < 0) return 0; } return ddx(x);",
        "float d = 0; for (int i = 0; i < 3; i++) { d = ddx(x); if (is_even) break; x += p.x; } return d;",
    ] {
        let code = format!(
            "float4 main(float4 p : SV_Position) : SV_Target {{ float x = p.x; bool is_even = frac(x / 2) < 0.5; {code} }}"
        );
        assert_draws("ps_5_0", 3.0, &code, &[1, 3], 3.0);
    }
}

#[test]
fn a_gradient_sees_them_however_long_ago_they_left() {
    let code = "float4 main(float4 p : SV_Position) : SV_Target {
        float x = p.x, d = 0;
        for (int i = 0; i < 100; i++) { d = ddx(x); if (frac(p.x / 2) < 0.5) break; x += p.x * u; }
        return d;
    }";
    assert_draws("ps_5_0", 1.0, code, &[1, 3], 100.0);
}

#[test]
fn jumps_need_no_flags() {
    let read = "t.SampleLevel(s, c.xy, 0)";
    for (code, wanted) in [
        (
            format!("for (int i = 0; i < (n & 7); i++) {{ if ({read}.a > 1) break; c += 1; }}"),
            "breakc_z sample_l lt breakc_nz add iadd",
        ),
        (
            format!(
                "for (int i = 0; i < (n & 7); i++) {{ c += {read}; if (c.a > 1) return 3; }} c += {read};"
            ),
            "breakc_z sample_l add lt if_nz mov ret endif iadd",
        ),
        (
            format!(
                "if (uv.x > 0) return 1; c = {read}; if (c.a > 1) return 2; c += {read}; if (c.a > 1) return 3; c += {read};"
            ),
            "mov ret mov ret mov sample_l add",
        ),
    ] {
        let inside = nested(&code).join(" ");
        assert!(inside.ends_with(wanted), "{code}\n{inside}");
    }
}

/// A function's result is undefined until a `return` sets it.
#[test]
fn no_jump_hangs_on_what_is_only_carried_through_a_loop() {
    let text = "int n;
        bool f() { for (int i = 0; i < 4; i++) { if (((n | 1) + 1) & 1) return true; break; } return true; }
        float4 main() : SV_Target { return f(); }";
    let folder = Folder::with(&[("a.hlsl", text)]);
    folder.ok("check a.hlsl --target ps_5_0");
    let listing = folder.ok("fxc a.hlsl /Tps_5_0");
    assert!(!listing.contains("breakc_nz r"), "{listing}");
}

#[test]
fn every_way_out_of_nested_loops_gives_its_own_value() {
    let code = "float4 main() : SV_Target {
        float sum = 0;
        [loop] for (int i = 0; i < 4; i++) {
            [loop] for (int j = 0; ; j++) {
                sum += 1;
                if (sum == u) return 100 + j;
                if (j == i) break;
                if (j == 1) continue;
                sum += 0.5;
            }
            if (sum > 2 * u) { sum = -sum; break; }
        }
        return sum;
    }";
    for (uniform, value) in [(1.0, 100.0), (3.5, 101.0), (1.25, -3.5), (50.0, 12.0)] {
        assert_draws("ps_5_0", uniform, code, &[0], value);
    }
}

#[test]
fn a_loop_of_direct3d_9_goes_on_past_255_rounds() {
    let code = "float4 main() : SV_Target { float sum = 0; for (float x = u; x > 0; x--) sum += 2; return sum; }";
    for rounds in [0.0, 254.0, 255.0, 256.0, 1000.0] {
        assert_draws("ps_3_0", rounds, code, &[0], 2.0 * rounds);
    }
    let nest = |test: &str| {
        let loops = ["a", "b", "c"]
            .map(|name| format!("[loop] for (float {name} = 0; {name} < {test}; {name}++)"));
        format!(
            "float u; float4 main() : COLOR {{ float sum = 0; {} sum += a * b * c * u; return sum; }}",
            loops.join(" ")
        )
    };
    let folder = Folder::with(&[("open.fx", &nest("u")), ("bounded.fx", &nest("9"))]);
    folder.fails("fxc open.fx /Tps_3_0", "where one with no provable bound takes two");
    assert_eq!(folder.ok("fxc bounded.fx /Tps_3_0").matches("endrep").count(), 3);
}
