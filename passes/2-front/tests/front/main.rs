//! The front ends from outside: results in the interpreter, layouts, interfaces and messages.

mod errors;
mod extensions;
mod fxc;
mod glsl;
mod hlsl;
mod hlsl_2021;
mod interfaces;
mod layouts;
mod linking;
mod old;
mod sizes;
mod versions;

use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_front::{Glsl, Language, MemoryIncludes, Options, translate};
use nanoshade_ir::irs::OpenGl;
use nanoshade_ir::prelude::*;
use nanoshade_ir::run::{Inputs, run};

fn glsl(stage: Stage) -> Options {
    let glsl =
        Glsl { default_version: Some((460, false)), auto_map_locations: true, ..Glsl::default() };
    Options { stage: Some(stage), glsl, ..Options::new(Language::Glsl) }
}

fn hlsl(stage: Stage) -> Options {
    Options { stage: Some(stage), ..Options::new(Language::Hlsl) }
}

/// The checked module, if there is one, and the first line of each message.
fn attempt(options: &Options, text: &str) -> (Option<Module<OpenGl>>, Vec<String>) {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("s", text);
    let module =
        translate(file, options, &mut MemoryIncludes::default(), &mut sources, &mut diagnostics);
    assert_eq!(module.is_none(), diagnostics.has_errors());
    let module = module.and_then(|first| {
        nanopass::check(&*first).unwrap();
        let mut said = Vec::new();
        let module =
            nanoshade_pipelines::elaborate(first, &mut said).map_err(|error| said.push(error)).ok();
        said.into_iter().for_each(|one| diagnostics.push(one));
        module.inspect(|module| nanopass::check(&**module).unwrap())
    });
    let first_line = |one| {
        sources.render(one, false).lines().next().unwrap().trim_start_matches("s:").to_owned()
    };
    (module, diagnostics.iter().map(first_line).collect())
}

fn compile(options: &Options, text: &str) -> Module<OpenGl> {
    let (module, messages) = attempt(options, text);
    module.unwrap_or_else(|| panic!("{messages:#?}"))
}

/// The first `count` words of the storage buffer at binding 0, after a run that starts with `before`.
fn words(options: &Options, text: &str, before: &[u32], count: usize) -> Vec<u32> {
    let id = (BufferKind::Storage(Binding::default()), 0);
    let mut buffer = before.to_vec();
    buffer.resize(64, 0);
    let outcome = run(
        &*compile(options, text),
        &Inputs { buffers: [(id, buffer)].into(), ..Inputs::default() },
    );
    outcome.unwrap().buffers[&id][..count].iter().map(|word| word.unwrap()).collect()
}

/// Checks what a compute shader leaves in the floats `o`.
#[track_caller]
fn assert_floats(options: &Options, globals: &str, body: &str, expected: &[f32]) {
    let text = match options.language {
        Language::Glsl => format!(
            "#version 460\nbuffer Out {{ float o[]; }};\n{globals}\nvoid main() {{ {body} }}"
        ),
        Language::Hlsl => format!(
            "RWStructuredBuffer<float> o;\n{globals}\n[numthreads(1, 1, 1)] void main() {{ {body} }}"
        ),
    };
    let found: Vec<_> =
        words(options, &text, &[], expected.len()).into_iter().map(f32::from_bits).collect();
    assert_eq!(found, expected);
}

/// The form of the global called `name`.
fn global<D: nanopass::Declaration + Clone>(module: &Module<OpenGl>, name: &str) -> D {
    let variable = module.globals().iter().find(|&&variable| &**module.name(variable) == name);
    module
        .variable_as::<D>(*variable.unwrap_or_else(|| panic!("no `{name}` in {module}")))
        .unwrap()
        .clone()
}

/// Each instruction of the form `F`.
fn forms<F: nanopass::Operation + Clone>(module: &Module<OpenGl>) -> Vec<F> {
    let mut found = Vec::new();
    for (_, function) in module.functions() {
        module.walk(function.body, &mut |inst| found.extend(module.op(inst).to::<F>().cloned()));
    }
    found
}
