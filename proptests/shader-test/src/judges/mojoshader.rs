//! Direct3D 9's bytecode, through MojoShader. That gives GLSL, which our front end then compiles.

use super::{Judges, output};
use crate::executor::Module;
use crate::{Outcome, Stop};
use nanoshade_compiler::{Compiled, Container, Level9, MemoryIncludes, Options, SourceFile, Stage};
use nanoshade_reflect::{Register, ResourceKind};
use std::process::Command;

const PACKAGES: &str = "gcc and libmojoshader-dev";

/// In Direct3D 9 the reciprocal of zero is infinite, and `mul` of zero and anything is zero.
const INFINITIES: &str = "#define FLT_MAX intBitsToFloat(0x7f800000)
float times(float a, float b) { return a == 0.0 || b == 0.0 ? 0.0 : a * b; }
vec2 times(vec2 a, vec2 b) { return vec2(times(a.x, b.x), times(a.y, b.y)); }
vec3 times(vec3 a, vec3 b) { return vec3(times(a.xy, b.xy), times(a.z, b.z)); }
vec4 times(vec4 a, vec4 b) { return vec4(times(a.xy, b.xy), times(a.zw, b.zw)); }";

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

/// MojoShader learns the extent of an indexed array from a `CTAB`, which level 9 lacks. This adds
/// one, with a nameless array for each run of constants.
fn with_constant_table(half: &Level9) -> Vec<u8> {
    const HEADER: u32 = 28;
    let (version, instructions) = half.code.split_first_chunk().unwrap_or((&[0; 4], &[]));
    let (count, empty_name) = (half.constants.len() as u32, HEADER);
    let mut table =
        vec![HEADER, empty_name, u32::from_le_bytes(*version), count, HEADER + 4, 0, empty_name, 0];
    let types = HEADER + 4 + 20 * count;
    for (number, &[first, _, _, rows, _]) in (0..).zip(&half.constants) {
        table.extend([empty_name, 2 | first << 16, rows, types + 16 * number, 0]);
    }
    // Each type is an array of `float4`.
    table.extend(half.constants.iter().flat_map(|run| [1 | 3 << 16, 1 | 4 << 16, run[3], 0]));
    let comment = [0xfffe | (table.len() as u32 + 1) << 16, u32::from_le_bytes(*b"CTAB")];
    let words = comment.into_iter().chain(table).flat_map(u32::to_le_bytes);
    version.iter().copied().chain(words).chain(instructions.iter().copied()).collect()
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
        ["#version", ..] => "#version 130\n#extension GL_ARB_shader_bit_encoding : enable\nuniform vec4 c[256];\n#define vs_uniforms_vec4 c\n#define ps_uniforms_vec4 c".into(),
        ["uniform", "vec4", name] if name.contains("_uniforms_vec4") => String::new(),
        ["#define", name, packed] if packed.contains("_uniforms_vec4[") => {
            let number = register_number(name);
            format!(
                "#define {name} {}",
                half.map_or(format!("c[{number}]"), |half| mapped(half, number))
            )
        }
        ["const", "float", "FLT_MAX", ..] => INFINITIES.into(),
        [target, "=", left, "*", right] if text.contains("float FLT_MAX") => {
            format!("{target} = times({left}, {});", right.trim_end_matches(';'))
        }
        ["#define", name, _] if let Some(first) = name.strip_prefix("ARRAYBASE_") => {
            let first = register_number(first);
            let run = half.and_then(|half| half.constants.iter().find(|run| run[0] == first));
            format!("#define {name} {}", run.map_or(first, |run| run[2]))
        }
        ["const", "vec4", name, ..]
            if let Some(exact) = name.get(3..).and_then(|own| note(text, "constant", own)) =>
        {
            format!("const vec4 {name} = {exact};")
        }
        // A card's `mova` rounds a tie to even, and MojoShader's rounds it away from zero.
        [target, "=", ..] if target.starts_with("vs_a0") => {
            line.replace("floor(abs(", "roundEven(abs(").replace("0.5)", "0.0)")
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
        let given = to_glsl(judges, &half.map_or_else(|| codes[at].clone(), with_constant_table))?;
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
