//! `fx_2_0`: the front end describes an effect, and then each of its programs is compiled alone.

use crate::report::Said;
use crate::{Compiled, Includes, Language, Options, Profile, Report, Shader, Target};
use nanopass::{Diagnostic, Span};
use nanoshade_bytecode::Bytecode;
use nanoshade_d3d9::{Purpose, write_effect};
use nanoshade_front::{EffectProgram, STATE_ENTRIES, describe_effect};
use nanoshade_language_ir::effect::{Contents, Effect, Setting, State};
use std::collections::{BTreeSet, HashMap, HashSet};

pub fn compile(
    name: &str,
    text: &str,
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<Compiled, Report> {
    let (language, preamble) = (Some(Language::Hlsl), options.preamble.clone() + STATE_ENTRIES);
    let mut report = Report::about(name);
    if options.reflect {
        return Err(report.with_error(Span::NONE, "reflection is not supported for an effect"));
    }
    let options = Options { language, preamble, ..options.clone() };
    let Said { sources, diagnostics, .. } = &mut *report.0;
    let file = sources.add(name, text.strip_prefix('\u{feff}').unwrap_or(text));
    let described = describe_effect(file, &options.front_end(name), includes, sources, diagnostics);
    let Some((mut effect, programs)) = described else { return Err(report) };

    // Each compile reads the same text, so its spans are those of `report`.
    let key = |said: &Diagnostic| (said.span, said.message.clone());
    let mut known: HashSet<_> = report.0.diagnostics.iter().map(key).collect();
    let mut code = Vec::new();
    for program in &programs {
        let options = match for_program(&options, program) {
            Ok(options) => options,
            Err(refusal) => return Err(report.with_error(program.span, refusal)),
        };
        let compiled = Shader::as_written(name, text, &options, includes).and_then(Shader::compile);
        let compiled =
            compiled.map_err(|failed| failed.noting(program.span, "it is compiled here"))?;
        let warnings =
            compiled.warnings.0.diagnostics.iter().filter(|said| known.insert(key(said)));
        report.0.diagnostics.extend(warnings.cloned());
        code.push(compiled.bytes());
    }
    match add_paired_samplers(&mut effect, &code) {
        Ok(()) => {
            let bytecode = Bytecode { bytes: write_effect(&effect, &code), spans: Vec::new() };
            Ok(Compiled::new(Some(bytecode), report, None))
        }
        Err(error) => Err(report.with(error)),
    }
}

fn for_program(effect: &Options, program: &EffectProgram) -> Result<Options, String> {
    let mut options = Options { entry: Some(program.entry.clone()), ..effect.clone() };
    options.hlsl.effect_call = Some(program.call);
    let Some(name) = &program.profile else {
        (options.target, options.hlsl.keeps_flow) = (Target::Direct3d9(Profile::Vs2), Some(false));
        return Ok(Options { purpose: Purpose::Preshader(program.lanes), ..options });
    };
    // Under `/Gec`, fxc compiles a pixel shader of model 1 as one of model 2.
    let is_promoted = name.starts_with("ps_1_") && options.hlsl.backwards_compatible;
    let profile = Profile::named(name).filter(|profile| !profile.is_level_9());
    let profile = profile.or(is_promoted.then_some(Profile::Ps2)).ok_or_else(|| {
        let known = Profile::ALL.map(Profile::name).join(", ");
        format!("the profile `{name}` is not supported in fx_2_0; expected one of {known}")
    })?;
    let purpose = if program.is_parameter { Purpose::EffectParameter } else { Purpose::EffectPass };
    Ok(Options { target: Target::Direct3d9(profile), purpose, ..options })
}

/// `t.Sample(s, uv)` reads a sampler called `s+t`, which the runtime looks for among the parameters.
/// So each such pair gets one, with the states of `s` and the texture `t`.
fn add_paired_samplers(effect: &mut Effect, code: &[Vec<u8>]) -> nanopass::Result<()> {
    let read = code.iter().flat_map(|code| nanoshade_disassemble::constant_names(code)).flatten();
    let own = effect.parameters.iter().map(|of| (&*of.variable.declaration.name, of));
    let (own, mut pairs) = (own.collect::<HashMap<_, _>>(), Vec::new());
    let single = |name: &str| own.get(name).filter(|of| of.variable.declaration.elements == 0);
    for name in read.filter(|name| !own.contains_key(&**name)).collect::<BTreeSet<_>>() {
        let halves = name
            .split_once('+')
            .and_then(|(sampler, texture)| single(sampler).zip(single(texture)));
        let Some((&sampler, texture)) = halves else {
            let message =
                format!("a shader reads `{name}`, which cannot be a parameter of an effect");
            return Err(Diagnostic::error(Span::NONE, message));
        };
        let (mut pair, texture) = (sampler.clone(), &texture.variable.declaration);
        (pair.variable.declaration.name, pair.annotations) = (name, Vec::new());
        if let Contents::Samplers(all) = &mut pair.variable.contents {
            let (ty, setting) = (texture.ty.clone(), Setting::Parameter(texture.name.clone()));
            all[0].retain(|state| state.operation != State::TEXTURE);
            all[0].insert(0, State { operation: State::TEXTURE, index: 0, ty, setting });
        }
        pairs.push(pair);
    }
    effect.parameters.extend(pairs);
    Ok(())
}
