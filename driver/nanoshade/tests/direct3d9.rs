//! Direct3D 9's bytecode, as MojoShader and an application meet it.

mod support;

use nanoshade::generate::floats::{UNIFORMS, function};
use nanoshade::{
    Case, Checked, Container, Level9, MemoryIncludes, Options, Profile, Shader, Target, in_parallel,
};
use support::{Folder, assert_has};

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
    let size = if profile.limits().slots < 256 { 1 + seed as u32 % 2 } else { 2 + seed as u32 % 7 };
    let common = format!("{UNIFORMS}\n{}", function(seed, size));
    let (stage, text) = match profile.is_pixel() {
        true => ("pixel", format!("{common}float4 main() : SV_Target {{ return f(); }}")),
        false => (
            "vertex",
            format!(
                "{common}float4 main(float4 p : POSITION, out float4 q : SV_Position) : TEXCOORD {{ q = p; return f(); }}"
            ),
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
        test += "[pixel shader]\nfloat4 main(float4 t : TEXCOORD) : SV_Target { return floor(t + 0.5); }\n";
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
    for profile in Profile::ALL.into_iter().chain(Profile::LEVEL_9) {
        // The variants of model 2 share most of their passes with it, so they get fewer shaders.
        let is_variant = profile.is_level_9() || profile.limits().version == (2, 1);
        let seeds = || seeds().step_by(if is_variant { 5 } else { 1 });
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
            "needs 71 arithmetic slots, and the limit in ps_2_0 is 64",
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
        ("ps_2_0", pixel("while (t.x < 9) t += t;"), "has no loops"),
        ("ps_2_0", pixel("t = ddx(t);"), "derivatives need ps_2_a"),
        (
            "ps_2_0",
            pixel("for (int i = 0; i < 200; i++) for (int j = 0; j < 200; j++) t = t * t + k[0];"),
            "needs about 80000 instruction slots, and the limit in ps_2_0 is 64",
        ),
        (
            "ps_4_0_level_9_3",
            pixel(
                "float4 a[200] = (float4[200])t.x; for (int i = 0; i < 200; i++) { t += a[t.x]; a[t.y] = t; }",
            ).replace("COLOR", "SV_Target"),
            "needs about",
        ),
        (
            "vs_4_0_level_9_3",
            "float4 main(out float d : SV_ClipDistance) : SV_Position { return d = 1; }".into(),
            "level 9 has no clip or cull distances",
        ),
        ("ps_2_b", pixel("t = ddx(t);"), "derivatives need ps_2_a"),
        (
            "ps_2_b",
            pixel("for (int i = 0; i < 5; i++) t = tex2D(s, t.xy);"),
            "4 levels of dependent reads",
        ),
        ("ps_2_a", pixel("t = tex2Dlod(s, t);"), "a sample at a given level needs shader model 3"),
        (
            "ps_2_a",
            pixel("for (int i = 0; i < 200; i++) t = frac(t * t + 1).yzwx * k[1];"),
            "instruction slots, and the limit in ps_2_a is 512",
        ),
        (
            "ps_3_0",
            pixel("[unroll] for (int i = 0; i < 250; i++) [unroll] for (int j = 0; j < 250; j++) t = sin(t * t) + k[0];"),
            "needs about 875000 instruction slots, and the limit in ps_3_0 is 32768",
        ),
        (
            "ps_3_0",
            pixel("[unroll] for (int i = 0; i < 3; i++) [unroll] for (int j = 0; j < 150; j++) t = sin(t * t) + k[0] * j;"),
            "needs 153 temporary registers, and the limit in ps_3_0 is 32",
        ),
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
    for part in ["float4 Paint;", "texld r0, t1, s2", "c0.w"] {
        assert!(
            compiled.listing().unwrap().contains(part),
            "{part}\n{}",
            compiled.listing().unwrap()
        );
    }
    folder.ok("check a.frag --target ps_2_0");
}

#[test]
fn the_extended_profiles_have_what_model_2_lacks() {
    let chain = "sampler s; float4 main(float4 t : TEXCOORD) : COLOR {
        for (int i = 0; i < 6; i++) t = tex2D(s, t.xy).zxxy * t;
        return tex2Dgrad(s, t.xy, ddx(t.zw), ddy(t.xy)); }";
    assert_has(&listing("ps_2_a", chain), &["ps_2_x", "dsx ", "texldd ", ".zxxy"], &[]);
    let long = "float4 main(float4 t : TEXCOORD) : COLOR { for (int i = 0; i < 99; i++) t = t * t + 1; return t; }";
    assert_has(&listing("ps_2_b", long), &["ps_2_x", "approximately 100 "], &[]);
    let branching = "float4 main(float4 p : POSITION) : POSITION { [branch] if (p.x < 1) p = sin(p); return p; }";
    assert_has(&listing("vs_2_a", branching), &["vs_2_x", "if_lt "], &[]);
    assert_has(&listing("vs_2_0", branching), &["slt "], &["if_"]);
}

#[test]
fn a_blend_of_bones_is_computed_once() {
    let code = listing(
        "vs_2_0",
        "float4x3 bones[8]; float4x4 view;
         float4 main(float4 p : POSITION, inout float3 n : TEXCOORD, int2 at : BLENDINDICES, float2 w : BLENDWEIGHT) : POSITION {
             float4x3 blend = bones[at.x] * w.x + bones[at.y] * w.y;
             n = mul(n, (float3x3)blend);
             return mul(float4(mul(p, blend), 1), view); }",
    );
    assert_eq!(
        ["mova ", "mad ", "m4x4 "].map(|name| code.matches(name).count()),
        [1, 3, 1],
        "{code}"
    );
}

#[test]
fn a_texture_of_one_row_is_listed_so_and_sampled_on_both_axes() {
    let text = "sampler1D row; sampler both;
        float4 main(float4 t : TEXCOORD, float u : TEXCOORD1) : COLOR {
            return tex1D(row, u) + tex1Dbias(row, t) + tex1D(both, t.z * 3) + tex2D(both, t.xy); }";
    for (profile, sample) in [("ps_2_0", ".xy, t1.x"), ("ps_3_0", "v1.x, s0")] {
        assert_has(
            &listing(profile, text),
            &["sampler1D row;", "sampler2D both;", "texldb ", sample],
            &[],
        );
    }
}

#[test]
fn a_cast_that_is_assigned_to_can_change_the_scalar() {
    let text = "float4 main() : SV_Target { float4 p = 7; (int2)p = float2(1.5, -2.5); return p; }";
    assert_has(&listing("ps_2_0", text), &["def c0, 1, -2, 7, 7 "], &[]);
    Folder::with(&[("a.fx", text)]).fails("fxc /Tps_4_0 a.fx", "can only leave components out");
}

#[test]
fn a_semantic_can_ask_for_the_centroid() {
    let code =
        listing("ps_2_0", "float4 main(float4 t : TEXCOORD1_centroid) : COLOR { return t; }");
    assert_has(&code, &["dcl_centroid t1"], &[]);
}

const PACKED: &str = "
    cbuffer First : register(b2) { float4 idle[3]; float4x4 view; int rounds; uint count; bool is_on; };
    Texture2D other : register(t1), picture : register(t5); SamplerState near : register(s3);
    struct Between { float2 a : A; float2 b : B; float4 p : SV_Position; float c : C; };
    Between vs(float4 unused : U, float4 p : POSITION) {
        for (int i = 0; i < rounds; i++) p *= p;
        Between o = { p.xy, p.zw, mul(p, view), is_on ? count : 0.5 }; return o; }
    float4 ps(Between i) : SV_Target { return picture.Sample(near, i.b) + other.Sample(near, i.a) * i.c; }";

/// Its half for Direct3D 9, and the assembly of that.
fn level_9(flags: &str, text: &str, look: impl FnOnce(Level9, Container)) -> String {
    let folder = Folder::with(&[("a.fx", text)]);
    folder.ok(&format!("fxc {flags} a.fx /Fo a.cso"));
    folder.shell("vkd3d-compiler a.cso -o a.spv && spirv-val a.spv");
    let bytes = folder.read("a.cso");
    let container = Container::read(&bytes).unwrap();
    let half = container.level_9().unwrap().unwrap();
    let code = nanoshade::disassemble(half.code, Default::default()).unwrap();
    look(half, container);
    code
}

#[test]
fn level_9_maps_the_rows_that_are_read_and_offsets_the_position() {
    let code = level_9("/Tvs_4_0_level_9_1 /Evs", PACKED, |half, _| {
        assert_eq!(half.constants, [[0, 2, 3, 4, 0], [4, 2, 7, 1, 0x01_03_02]]);
        assert_eq!((half.counts, half.position_offsets), (vec![[0, 2, 7, 0]], vec![5]));
    });
    let wanted = ["vs_2_0", "dcl_texcoord1 v1", "rep i0", ".w, c5, r", "oT0.xy", "oT0.zw", "oT1.x"];
    assert_has(&code, &wanted, &["v0", "oT2"]);
}

#[test]
fn level_9_pairs_samplers_and_reverses_the_second_half_of_a_register() {
    let code = level_9("/Tps_4_0_level_9_0 /Eps", PACKED, |half, _| {
        let mut sources: Vec<_> = half.samplers.iter().map(|row| (row[1], row[2])).collect();
        sources.sort_unstable();
        assert_eq!(sources, [(3, 1), (3, 5)]);
    });
    assert_has(&code, &["ps_2_0", "dcl t0\n", "dcl t1.x\n", "t0.wzyx"], &[]);
}

#[test]
fn level_9_says_that_it_compares_depths() {
    let text = "Texture2D map; SamplerComparisonState s;
        float4 main(float3 t : T) : SV_Target { return map.SampleCmpLevelZero(s, t.yx, t.z); }";
    let code = level_9("/Tps_4_0_level_9_3", text, |_, container| {
        assert_eq!(container.chunk(b"SFI0"), Some(&0x80u64.to_le_bytes()[..]));
    });
    assert_has(&code, &["ps_2_x", ".z, t0", "texld r"], &[]);
}

#[test]
fn level_9_refuses_what_direct3d_9_lacks() {
    for (profile, text, message) in [
        (
            "ps",
            "float4 main(float4 p : SV_Position) : SV_Target { return p; }",
            "cannot be an input of ps_4_0_level_9_1",
        ),
        (
            "vs",
            "float4 main(uint id : SV_VertexID) : SV_Position { return id; }",
            "cannot be an input of vs_4_0_level_9_1",
        ),
        (
            "ps",
            "float4 main(float4 t[9] : T) : SV_Target { return t[8]; }",
            "needs 9 registers between its stages",
        ),
        (
            "ps",
            "tbuffer T { float4 k; }; float4 main() : SV_Target { return k; }",
            "through a `b` register",
        ),
    ] {
        let folder = Folder::with(&[("a.fx", text)]);
        folder.fails(&format!("fxc /T{profile}_4_0_level_9_1 a.fx /Foa.cso"), message);
        assert_eq!(folder.names(""), ["a.fx"]);
    }
}
