//! What is generated: the same for a seed, within limits, and with every feature.

use nanoshade_generate::{Config, Shader, Stage, shaders, tree_from_seed};
use proptest::prelude::*;
use proptest::strategy::ValueTree;

fn sample(config: Config, count: u64) -> Vec<Shader> {
    (0..count).map(|seed| tree_from_seed(&config, seed).current()).collect()
}

fn everything(shader: &Shader) -> String {
    format!("{shader:?}{:?}{:?}{:?}", shader.hlsl(), shader.storage(), shader.uniform())
}

#[test]
fn a_seed_gives_one_shader_and_seeds_differ() {
    let texts = || sample(Config::default(), 100).iter().map(everything).collect::<Vec<_>>();
    let mut first = texts();
    assert_eq!(first, texts());
    first.sort();
    first.dedup();
    assert_eq!(first.len(), 100);
}

#[test]
fn size_scales_the_program() {
    let lines = |size| -> usize {
        let shaders = sample(Config { size, ..Config::default() }, 40);
        shaders.iter().map(|shader| shader.glsl().lines().count()).sum()
    };
    let totals = [0, 8, 20, 200].map(lines);
    assert!(totals.is_sorted(), "{totals:?}");
    assert!((30..=80).contains(&(totals[2] / 40)), "{totals:?}");
}

#[test]
fn portable_shaders_have_no_inexact_functions() {
    for shader in sample(Config::portable(), 300) {
        assert_eq!(shader.stage(), Stage::Compute);
        for name in ["inverse(", "determinant(", "sin(", "sqrt(", "pow(", "normalize("] {
            assert!(!shader.glsl().contains(name), "{shader:?}");
        }
    }
}

/// Asserts that each of some space-separated fragments is in at least one text in a hundred.
fn assert_common(texts: &[String], fragments: &str) {
    let count = |fragment: &str| texts.iter().filter(|text| text.contains(fragment)).count();
    let rare = fragments.split_whitespace().filter(|&fragment| count(fragment) * 100 < texts.len());
    assert_eq!(rare.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn features_occur() {
    let shaders = sample(Config::default(), 1000);
    assert_common(
        &shaders.iter().map(Shader::glsl).collect::<Vec<_>>(),
        "struct mat2x3 mat4x2 row_major bvec []; .length() inout transpose( outerProduct( inverse(
         matrixCompMult( determinant( *= <<= ++) (-- && || ? mix( switch default: continue; break;
         return; do while (;;) discard; dFdx fwidth( flat gl_ClipDistance[ gl_CullDistance[ gl_in[
         gl_out[ patch EmitVertex EndPrimitive shared barrier() atomicAdd( atomicMax( sqrt(",
    );
    assert_common(
        &shaders.iter().filter_map(Shader::hlsl).collect::<Vec<_>>(),
        "mul( ._m0 ._1 (S0) (A0) (float2) row_major static groupshared GetDimensions InterlockedAdd(
         SV_ClipDistance1 SV_Target ddx nointerpolation",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shaders_keep_to_their_limits(shader in shaders(Config::default())) {
        prop_assert!(shader.storage().len() <= 1024 && shader.uniform().len() <= 1024);
        prop_assert_eq!(shader.glsl().contains("buffer"), !shader.storage().is_empty());
        let glsl_only = matches!(shader.stage(), Stage::TessControl | Stage::Geometry);
        prop_assert_eq!(shader.hlsl().is_none(), glsl_only);
    }
}
