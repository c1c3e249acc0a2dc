//! Runs generated shaders in the interpreter.

use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_front::{Language, MemoryIncludes, Options, translate};
use nanoshade_generate::{Config, Shader, Stage, tree_from_seed};
use nanoshade_ir::run::{Case, Fault, Inputs, Outcome, run};
use proptest::strategy::ValueTree;

/// Runs one of a shader's texts, which must compile.
fn outcome(shader: &Shader, language: Language, text: &str) -> Result<Outcome, Fault> {
    let stage = match shader.stage() {
        Stage::Vertex => nanoshade_ir::Stage::Vertex,
        Stage::TessControl => nanoshade_ir::Stage::TessControl,
        Stage::Geometry => nanoshade_ir::Stage::Geometry,
        Stage::Fragment => nanoshade_ir::Stage::Fragment,
        Stage::Compute => nanoshade_ir::Stage::Compute,
    };
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("generated", text);
    let options = Options { stage: Some(stage), ..Options::new(language) };
    let module =
        translate(file, &options, &mut MemoryIncludes::default(), &mut sources, &mut diagnostics);
    let module = module.unwrap_or_else(|| {
        let messages = diagnostics.iter().map(|message| sources.render(message, false));
        panic!("{}{text}", messages.collect::<String>())
    });
    let module = nanoshade_pipelines::elaborate(module, &mut Vec::new()).unwrap();
    let (buffer, uniform) = (shader.storage().into(), shader.uniform().into());
    let case = Case { buffer, uniform, seed: Some(1), ..Case::default() };
    run(&module, &Inputs::of_case(&module, &case))
}

#[test]
fn both_languages_give_the_same_defined_results() {
    for seed in 0..250 {
        let shader = tree_from_seed(&Config::default(), seed).current();
        let glsl = outcome(&shader, Language::Glsl, &shader.glsl());
        let glsl = glsl.unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{shader:?}"));
        assert!(glsl.buffers.values().flatten().all(Option::is_some), "seed {seed}\n{shader:?}");
        if let Some(text) = shader.hlsl() {
            assert_eq!(outcome(&shader, Language::Hlsl, &text), Ok(glsl), "seed {seed}\n{text}");
        }
    }
}

#[test]
fn shrunk_shaders_compile_and_agree() {
    for seed in 0..12 {
        let mut tree = tree_from_seed(&Config { size: 6, ..Config::default() }, seed);
        // Keeping shaders of some length makes the later edits meet real code.
        let (length, mut more) = (tree.current().glsl().len() / 3, tree.simplify());
        for trial in 0.. {
            let shader = tree.current();
            if trial % 8 == 0
                && let (Ok(glsl), Some(text)) =
                    (outcome(&shader, Language::Glsl, &shader.glsl()), shader.hlsl())
                && let Ok(hlsl) = outcome(&shader, Language::Hlsl, &text)
            {
                // An edit may leave an output unset, which only HLSL's static variables define.
                assert_eq!(glsl.buffers, hlsl.buffers, "{shader:?}{text}");
            }
            if !more {
                break;
            }
            more = if shader.glsl().len() > length { tree.simplify() } else { tree.complicate() };
        }
    }
}
