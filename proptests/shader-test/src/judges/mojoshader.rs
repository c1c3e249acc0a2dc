//! Direct3D 9's bytecode, through MojoShader. That gives GLSL, which our front end then compiles.

use super::{Judges, output};
use crate::executor::Module;
use crate::{Outcome, Stop};
use nanoshade_compiler::{Compiled, Container, Level9, MemoryIncludes, Options, SourceFile, Stage};
use nanoshade_reflect::{Register, ResourceKind};
use std::process::Command;

const PACKAGES: &str = "gcc and libmojoshader-dev";

/// MojoShader is a library with no command, so this builds one.
fn to_glsl(judges: &mut Judges, bytecode: &[u8]) -> Outcome<String> {
    let program = judges.path("mojoshader")?;
    if !program.exists() {
        let source = judges.file("mojoshader.c", include_bytes!("mojoshader.c"))?;
        let built = output(
            Command::new("cc").arg(source).arg("-o").arg(&program).args(["-lmojoshader", "-lm"]),
            PACKAGES,
        );
        if let Err(Stop::Fail(cause)) = built {
            return crate::fail(format!("{cause}\non Debian, install {PACKAGES}"));
        }
    }
    let text = output(Command::new(program).arg(judges.file("shader.cso", bytecode)?), PACKAGES)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// What the text's last lines say of an input or a constant.
fn note<'a>(text: &'a str, kind: &str, name: &str) -> Option<&'a str> {
    let mark = format!("// {kind} {name} ");
    text.lines().rev().find_map(|line| line.strip_prefix(&mark))
}

fn register_number(name: &str) -> u32 {
    name.trim_start_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0)
}

/// What the runtime would put in a `c` register at level 9. The viewport needs no offset here.
fn mapped(half: &Level9, register: u32) -> String {
    let found = half
        .constants
        .iter()
        .find(|[first, _, _, count, _]| (*first..first + count).contains(&register));
    let Some(&[first, _, row, _, kinds]) = found else { return "vec4(0.0)".into() };
    let component = |(lane, kind): (usize, u8)| {
        let word = format!("c[{}][{lane}]", row + register - first);
        match kind {
            0 => word,
            1 => format!("float(floatBitsToInt({word}) != 0)"),
            2 => format!("float(floatBitsToInt({word}))"),
            _ => format!("float(floatBitsToUint({word}))"),
        }
    };
    format!(
        "vec4({})",
        Vec::from_iter(kinds.to_le_bytes().into_iter().enumerate().map(component)).join(", ")
    )
}

/// The semantic that a `level_9` vertex shader's input has in its signature.
fn signature_semantic(container: &Container, texcoord: &str) -> Option<String> {
    let element =
        container.inputs().ok()?.into_iter().find(|of| of.register == register_number(texcoord))?;
    Some(format!("{}{}", element.name, element.index))
}

/// MojoShader packs the `c` registers that a stage uses. This gives both stages one array of them all.
fn adapt(text: &str, line: &str, half: Option<&Level9>) -> String {
    let words: Vec<_> = line.split_whitespace().collect();
    match words[..] {
        ["#version", ..] => format!(
            "{line}\n#extension GL_ARB_shader_bit_encoding : enable\nuniform vec4 c[256];\n#define vs_uniforms_vec4 c\n#define ps_uniforms_vec4 c"
        ),
        ["uniform", "vec4", name] if name.contains("_uniforms_vec4") => String::new(),
        ["#define", name, packed] if packed.contains("_uniforms_vec4[") => {
            let number = register_number(name);
            format!(
                "#define {name} {}",
                half.map_or(format!("c[{number}]"), |half| mapped(half, number))
            )
        }
        // The reciprocal of zero is infinite in Direct3D 9.
        ["const", "float", "FLT_MAX", ..] => "#define FLT_MAX intBitsToFloat(0x7f800000)".into(),
        ["#define", name, _] if let Some(first) = name.strip_prefix("ARRAYBASE_") => {
            format!("#define {name} {first}")
        }
        ["const", "vec4", name, ..]
            if let Some(exact) = name.get(3..).and_then(|own| note(text, "constant", own)) =>
        {
            format!("const vec4 {name} = {exact};")
        }
        ["uniform", "vec2", "vposFlip;"] => "const vec2 vposFlip = vec2(1.0, 0.0);".into(),
        // Direct3D 9 has the centres of pixels at whole numbers.
        _ => line.replace("gl_FragCoord", "floor(gl_FragCoord)"),
    }
}

pub fn translate(judges: &mut Judges, stages: &[Compiled]) -> Outcome<Vec<Module>> {
    let codes: Vec<_> = stages.iter().map(Compiled::bytes).collect();
    // Of a `level_9` shader, the half for Direct3D 9 is run.
    let containers: Vec<_> = codes.iter().map(|bytes| Container::read(bytes).ok()).collect();
    let halves = containers.iter().map(|of| of.as_ref().map_or(Ok(None), Container::level_9));
    let halves = halves.collect::<Result<Vec<_>, _>>()?;
    let file = |at: usize| {
        let (half, stage) =
            (halves[at].as_ref(), stages[at].reflection.as_ref().map(|of| of.stage));
        let given = to_glsl(judges, half.map_or(&codes[at], |half| half.code))?;
        let text: String = given.lines().map(|line| adapt(&given, line, half) + "\n").collect();
        let text = judges.fixed.around(&text, stage == Some(Stage::Fragment));
        Ok(SourceFile { name: "MojoShader's GLSL".into(), text, stage })
    };
    let (files, mut options) =
        ((0..stages.len()).map(file).collect::<Outcome<Vec<_>>>()?, Options::default());
    options.glsl.auto_map_locations = stages.len() == 1;
    (options.reflect, options.glsl.separable) = (true, true);
    let linked = nanoshade_compiler::link(&files, &options, &mut MemoryIncludes::default())?;
    let module = |(at, stage): (usize, nanoshade_compiler::Shader)| {
        let mut module = Module::of(stage.compile()?)?;
        for input in &mut module.interface.inputs {
            input.semantic = note(&files[at].text, "input", &input.name).and_then(|own| {
                containers[at].as_ref().map_or(Some(own.into()), |of| signature_semantic(of, own))
            });
        }
        for resource in &mut module.interface.resources {
            let own =
                resource.name.rsplit_once("_s").map_or(0, |(_, number)| register_number(number));
            let source =
                halves[at].iter().flat_map(|half| &half.samplers).find(|row| row[0] == own);
            let [_, sampler, texture] = source.copied().unwrap_or([own; 3]);
            let registers = match resource.kind {
                ResourceKind::UniformBuffer { .. } => &[('b', 0)][..],
                _ => &[('t', texture), ('s', sampler)],
            };
            resource.registers =
                registers.iter().map(|&(class, number)| Register { class, number }).collect();
        }
        Ok(module)
    };
    linked.into_iter().enumerate().map(module).collect()
}
