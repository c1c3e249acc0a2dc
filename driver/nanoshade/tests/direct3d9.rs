//! Direct3D 9's bytecode, as MojoShader and an application meet it.

mod support;

use nanoshade::generate::floats::{UNIFORMS, function};
use nanoshade::{Case, Checked, MemoryIncludes, Options, Profile, Shader, Target, in_parallel};
use support::Folder;

/// `SEEDS=5000` makes a campaign of the generated tests.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(24, |count| count.parse().unwrap())
}

fn open(text: &str, target: Target) -> Shader {
    let mut options = Options::default();
    (options.target, options.layout) = (target, nanoshade::BufferLayout::Dx);
    Shader::new("a.hlsl", text, &options, &mut MemoryIncludes::default()).unwrap()
}

fn listing(profile: &str, text: &str) -> String {
    let listing = Folder::with(&[("a.fx", text)]).ok(&format!("fxc /T{profile} a.fx"));
    listing.replace("//", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A test in vkd3d's dialect, which expects what the interpreter makes of the source.
fn shader_test(seed: u64, profile: Profile) -> Option<String> {
    let size = if profile == Profile::Ps2 { 1 + seed as u32 % 2 } else { 2 + seed as u32 % 7 };
    let common = format!("{UNIFORMS}\n{}", function(seed, size));
    let (stage, text) = match profile.is_pixel() {
        true => ("pixel", format!("{common}float4 main() : COLOR {{ return f(); }}")),
        false => (
            "vertex",
            format!("{common}float4 main(inout float4 p : POSITION) : TEXCOORD {{ return f(); }}"),
        ),
    };
    let target = Target::Direct3d9(profile);
    let checked =
        open(&text, target).check().unwrap_or_else(|fault| panic!("{profile}: {fault}\n{text}"));
    assert!(matches!(checked, Checked::Equivalent), "{text}");
    if let Err(refusal) = open(&text, target).compile() {
        let is_fair = ["the limit", "no provable bound"]
            .iter()
            .any(|reason| refusal.to_string().contains(reason));
        assert!(is_fair && refusal.internal_error().is_none(), "{profile}: {refusal}\n{text}");
        return None;
    }
    let mut test = format!("[{stage} shader]\n{text}\n");
    if !profile.is_pixel() {
        test +=
            "[pixel shader]\nfloat4 main(float4 t : TEXCOORD) : COLOR { return floor(t + 0.5); }\n";
    }
    test += "[rtv 0]\nsize (2d, 2, 2)\n[test]\n";
    for round in 0..4 {
        let uniform: Vec<_> = (0..24u64)
            .map(|at| ((seed + 3) * (at + 7 * round + 1).pow(3) % 11) as f32 - 5.0)
            .collect();
        let compute = format!(
            "{common}RWStructuredBuffer<float4> r; [numthreads(1, 1, 1)] void main() {{ r[0] = f(); }}"
        );
        let case = Case {
            uniform: uniform.iter().map(|number| number.to_bits()).collect(),
            buffer: vec![1; 4],
            ..Case::default()
        };
        let (buffers, _) = open(&compute, Target::SpirV).run(Some(case)).unwrap();
        test.extend(
            uniform.iter().enumerate().map(|(at, number)| format!("uniform {at} float {number}\n")),
        );
        let expected: Vec<_> =
            buffers[0].words[..4].iter().map(|word| word.unwrap().number().to_string()).collect();
        test += &format!("draw quad\nprobe (0, 0) rgba ({})\n", expected.join(", "));
    }
    Some(test)
}

#[test]
fn generated_shaders_keep_their_meaning_through_every_pass_and_through_mojoshader() {
    for profile in Profile::ALL {
        let (folder, tests) =
            (Folder::with(&[]), in_parallel(2, seeds(), |seed| shader_test(seed, profile)));
        let fitting: Vec<_> =
            seeds().zip(tests).filter_map(|(seed, test)| Some((seed, test?))).collect();
        assert!(fitting.len() * 2 > seeds().count(), "only {} fit {profile}", fitting.len());
        fitting.iter().for_each(|(seed, test)| folder.write(&format!("{seed}.shader_test"), test));
        let ran = folder.run(&format!("test --target {profile} ."));
        assert_eq!(
            ran.out,
            format!("{} passed, 0 failed, 0 skipped\n", fitting.len()),
            "{profile} {}",
            ran.said
        );
    }
}

#[test]
fn a_struct_is_in_each_set_that_needs_it_up_to_its_last_used_part() {
    let code = listing(
        "vs_2_0",
        "struct S { float k; bool on; int n; float4 unused[9]; }; S s; float4 placed : register(c1), idle : register(c3);
         float4 main(float4 p : POSITION) : POSITION { if (s.on) for (int i = 0; i < s.n; i++) p = p * s.k + placed; return p; }",
    );
    for part in ["s b0 2 s c0 1 placed c1 1 s i0 3 vs_2_0", "if b1 ", "rep i2 "] {
        assert!(code.contains(part), "{part}\n{code}");
    }
}

#[test]
fn the_table_has_default_values_as_floats() {
    let folder = Folder::with(&[(
        "a.fx",
        "int2 n[2] = { 1, 2, 3, -4 }; float4 main() : COLOR { return n[1].xyxy; }",
    )]);
    folder.ok("fxc /Tps_2_0 /Foa.cso a.fx");
    let (bytes, expected) = (folder.read("a.cso"), [1.0, 2.0, 0.0, 0.0, 3.0, -4.0, 0.0, 0.0f32]);
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((word(0), &bytes[8..12]), (0xffff_0200, &b"CTAB"[..]));
    let initial = 12 + word(12 + word(12 + 16) + 16);
    assert_eq!(bytes[initial..][..32], expected.map(f32::to_le_bytes).concat());
}

#[test]
fn a_vertex_shader_addresses_and_a_pixel_shader_selects() {
    let table = "float4 t[3]; float i;";
    assert!(
        listing("vs_2_0", &format!("{table} float4 main() : POSITION {{ return t[i]; }}"))
            .contains("mov oPos, c0[a0.x]")
    );
    assert!(
        !listing("ps_3_0", &format!("{table} float4 main() : COLOR {{ return t[i]; }}"))
            .contains("a0")
    );
}

#[test]
fn modifiers_cost_no_instruction() {
    let text =
        "float4 k; float4 main(float4 a : TEXCOORD) : COLOR { return saturate(k - abs(a) * a.x); }";
    let code = listing("ps_3_0", text);
    assert!(code.contains("mad_sat oC0, -v0_abs, v0.x, c0 approximately 1 "), "{code}");
}

#[test]
fn a_blur_of_nine_taps_fits_ps_2_0() {
    let text = "sampler s; float2 steps[9]; float4 main(float2 t : TEXCOORD) : COLOR {
        float4 sum = 0; for (int i = 0; i < 9; i++) sum += tex2D(s, t + steps[i]); return sum; }";
    assert!(listing("ps_2_0", text).contains("(9 texture, "));
}

#[test]
fn what_does_not_fit_gets_the_count_and_the_limit() {
    let pixel = |body: &str| {
        format!(
            "sampler s; float4 k[40]; float4 main(float4 t : TEXCOORD) : COLOR {{ {body} return t; }}"
        )
    };
    for (profile, text, message) in [
        (
            "ps_2_0",
            pixel("for (int i = 0; i < 70; i++) t = t * t + 1;"),
            "needs 72 arithmetic slots, and the limit in ps_2_0 is 64",
        ),
        (
            "ps_2_0",
            pixel("t += k[32];"),
            "needs 33 constant registers, and the limit in ps_2_0 is 32",
        ),
        (
            "ps_2_0",
            pixel("for (int i = 0; i < 5; i++) t = tex2D(s, t.xy);"),
            "needs 4 levels of dependent reads",
        ),
        ("ps_2_0", pixel("while (t.x < 9) t += t;"), "ps_2_0 has no loops"),
        ("ps_2_0", pixel("t = ddx(t);"), "derivatives need shader model 3"),
        ("ps_3_0", pixel("t = (int4)t & 3;"), "works on bits, which needs shader model 4"),
        ("ps_3_0", pixel("[loop] for (int i = 0; i < 256; i++) t *= t;"), "256 rounds"),
        ("ps_3_0", pixel("while (t.x < 9) t += tex2D(s, 2 * t.xy);"), "takes a gradient in a loop"),
        ("vs_2_0", "float4 main() : TEXCOORD { return 1; }".into(), "must write `POSITION0`"),
        (
            "vs_2_0",
            "float4 main(out float n : NORMAL) : POSITION { return n = 1; }".into(),
            "an output of vs_2_0 cannot have",
        ),
    ] {
        Folder::with(&[("a.fx", &text)]).fails(&format!("fxc /T{profile} a.fx"), message);
    }
}

#[test]
fn glsl_has_its_locations_as_semantics_and_its_blocks_as_arrays() {
    let text = "#version 450
        layout(binding = 0) uniform Paint { vec3 tint; float gain; }; layout(binding = 2) uniform sampler2D picture;
        layout(location = 1) in vec2 uv; layout(location = 0) out vec4 colour;
        void main() { colour = texture(picture, uv) * gain; }";
    let folder = Folder::with(&[("a.frag", text)]);
    let mut options = Options::default();
    options.target = Target::Direct3d9(Profile::Ps2);
    let compiled =
        nanoshade::compile("a.frag", text, &options, &mut MemoryIncludes::default()).unwrap();
    for part in ["float4 Paint[1];", "texld r0, t1, s2", "c0.w"] {
        assert!(
            compiled.listing().unwrap().contains(part),
            "{part}\n{}",
            compiled.listing().unwrap()
        );
    }
    folder.ok("check a.frag --target ps_2_0");
}
