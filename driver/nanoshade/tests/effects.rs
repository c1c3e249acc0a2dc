//! `fx_2_0`, as MojoShader's effect parser meets it.

mod support;

use support::{Folder, assert_has};

const SHADERS: &str = "
    float4 vs(float4 p : POSITION) : POSITION { return p; }
    float4 ps(uniform float gain, uniform bool is_twice = false) : COLOR { return is_twice ? 2 * gain : gain; }";

/// A folder with an effect, compiled, and the program that loads it.
fn compiled(text: &str) -> Folder {
    let folder = Folder::with(&[("a.fx", text), ("effect.c", include_str!("support/effect.c"))]);
    folder.ok("fxc /T fx_2_0 a.fx /Fo a.fxb");
    folder.shell("cc effect.c -o effect -lmojoshader -lm");
    folder
}

fn load(folder: &Folder, settings: &str) -> String {
    folder.shell(&format!("./effect {settings} < a.fxb"))
}

#[test]
fn parameters_have_their_types_defaults_and_annotations() {
    let text = r#"
        float3 tint : DIFFUSE < string label = "A\ttint"; float2 range = { 0, 2 * 4 }; > = { 0.5, 1, 2 };
        static const int COUNT = 2;
        int steps[] = { 3, -COUNT };  bool is_on = true;  float2x2 turn = { 1, 2, 3, 4 };  float unset;
        cbuffer Frame { float time = 1.5; };
        string names[2] = { "one", "two" };
        texture picture < string file = "a.dds"; >;
        sampler2D near = sampler_state { Texture = <picture>; MinFilter = linear; AddressU = Clamp; MipMapLodBias = -0.5; };
        technique Only < int cost = 7; > { pass First < bool is_last = true; > {} }"#;
    let expected = "\
parameter tint:DIFFUSE type 3[0] = 0.5 1 2 < label: type 4[0] = 'A\ttint' > < range: type 3[0] = 0 8 >
parameter steps: type 2[2] = 3 -2
parameter is_on: type 1[0] = 1
parameter turn: type 3[0] = 1 2 3 4
parameter unset: type 3[0] = 0
parameter time: type 3[0] = 1.5
parameter names: type 4[2] = 'one' 'two'
parameter picture: type 5[0] = '' < file: type 4[0] = 'a.dds' >
parameter near: type 12[0] = state 4 'picture' state 10 2 state 5 3 state 12 -0.5
technique Only < cost: type 2[0] = 7 >
pass First < is_last: type 1[0] = 1 >
";
    assert_eq!(load(&compiled(text), ""), expected);
}

#[test]
fn a_pass_sets_states_and_gives_uniform_arguments() {
    let folder = compiled(&format!(
        "float strength = 0.25; {SHADERS}
         PixelShader kept = compile ps_2_b ps(5);
         technique A {{ pass {{
             CullMode = none; ALPHABLENDENABLE = true; SrcBlend = InvSrcAlpha; ColorWriteEnable = RED | Alpha;
             DepthBias = 2; FogColor = float4(1, 0, 0.2, 0);
             VertexShader = compile vs_3_0 vs(); PixelShader = compile ps_3_0 ps(1.5, true); }} }}
         technique B {{ pass {{ PixelShader = compile ps_2_0 ps(strength); }} }}
         technique C {{ pass {{ PixelShader = (kept); }} }}"
    ));
    let states = format!(
        "state 8 1 state 13 1 state 6 6 state 73 9 state 98 2 state 16 {} state 146",
        0xff_00_33
    );
    assert_has(
        &load(&folder, ""),
        &[&states, "vs_3_0", "def c0, 3,", "c0: 0.25 ", "ps_2_x", "def c0, 5,"],
        &[],
    );
}

/// MojoShader crashes when it applies such a pass, so that is the second one, which is only listed.
#[test]
fn a_null_shader_is_the_integer_zero() {
    let folder = compiled("technique T { pass {} pass Off { VertexShader = NULL; } }");
    assert_has(&load(&folder, ""), &["pass Off state 146 0\n"], &[]);
}

#[test]
fn an_expression_chooses_from_an_array_of_shaders() {
    let folder = compiled(&format!(
        "{SHADERS}
         PixelShader all[] = {{ compile ps_2_0 ps(10), compile ps_2_0 ps(11), compile ps_2_0 ps(12) }};
         int order[4] = {{ 2, 0, 1, 2 }};  int choice;
         technique T {{ pass {{ PixelShader = (all[order[choice]]); }} }}"
    ));
    for (choice, number) in [12, 10, 11, 12].into_iter().enumerate() {
        assert_has(
            &load(&folder, &format!("choice {choice}")),
            &[&format!("def c0, {number},")],
            &[],
        );
    }
}

#[test]
fn a_selector_computes_with_floats() {
    for (level, number) in [("0.2", 10), ("0.6", 11), ("7", 12)] {
        let folder = compiled(&format!(
            "{SHADERS} float level = {level};
             PixelShader all[] = {{ compile ps_2_0 ps(10), compile ps_2_0 ps(11), compile ps_2_0 ps(12) }};
             technique T {{ pass {{ PixelShader = all[level > 1 ? 2 : (int)(level * 2)]; }} }}"
        ));
        assert_has(&load(&folder, ""), &[&format!("def c0, {number},")], &[]);
    }
}

#[test]
fn a_texture_that_is_sampled_apart_gets_a_sampler_of_its_own() {
    let folder = compiled(
        "Texture2D picture; SamplerState near { MagFilter = Point; };
         float4 ps(float2 t : TEXCOORD) : COLOR { return picture.Sample(near, t); }
         technique T { pass { PixelShader = compile ps_2_0 ps(); } }",
    );
    assert_has(
        &load(&folder, ""),
        &["near+picture: type 10[0] = state 4 'picture' state 9 1"],
        &[],
    );
    assert_has(
        &folder.ok("fxc /dumpbin a.fxb"),
        &["texture2D picture;", "technique T", "texld r0"],
        &[],
    );
}

#[test]
fn what_an_effect_cannot_hold_is_an_error_at_its_place() {
    for (text, message) in [
        ("", "an effect needs a `technique`"),
        ("technique10 T {}", "fx_2_0 has no `technique10`"),
        ("technique T { pass { Glow = 1; } }", "a pass of fx_2_0 has no state `Glow`"),
        ("technique T { pass { CullMode = Sideways; } }", "`Sideways` is not declared"),
        ("technique T { pass { ZEnable[1] = 1; } }", "`ZEnable` takes no index"),
        (
            "sampler s = sampler_state { CullMode = CW; }; technique T {}",
            "a sampler of fx_2_0 has no state",
        ),
        (
            "technique T { pass { PixelShader = compile vs_2_0 vs(); } }",
            "no profile for a pixel shader",
        ),
        (
            "technique T { pass { VertexShader = compile vs_1_1 vs(); } }",
            "`vs_1_1` is not supported in fx_2_0",
        ),
        (
            "technique T { pass { PixelShader = compile ps_2_0 ps(); } }",
            "another number of `uniform` parameters",
        ),
        (
            "PixelShader a[2] = { compile ps_2_0 ps(1) }; technique T {}",
            "`a` needs 2 values, and gets 1",
        ),
        (
            "PixelShader a[1]; technique T { pass { PixelShader = a[1]; } }",
            "no index into the 1 elements",
        ),
        ("BlendState b {}; technique T {}", "fx_2_0 lacks the type of `b`"),
        (
            "float4 f(float t : TEXCOORD) : COLOR { return ddx(t); } PixelShader p = compile ps_2_0 f(); technique T {}",
            "it is compiled here",
        ),
    ] {
        let folder = Folder::with(&[("a.fx", &format!("{SHADERS} {text}"))]);
        folder.fails("fxc /Tfx_2_0 a.fx /Foa.fxb", message);
        assert_eq!(folder.names(""), ["a.fx"]);
    }
}
