//! Direct3D 9's bytecode, through MojoShader. That gives GLSL, which our front end then compiles.

use super::{Judges, output};
use crate::executor::Module;
use crate::{Outcome, Stop};
use nanoshade_compiler::{Compiled, MemoryIncludes, Options, SourceFile};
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

/// MojoShader packs the `c` registers that a stage uses. This gives both stages one array of them all.
fn adapt(text: &str, line: &str) -> String {
    let words: Vec<_> = line.split_whitespace().collect();
    match words[..] {
        ["#version", ..] => format!(
            "{line}\nuniform vec4 c[256];\n#define vs_uniforms_vec4 c\n#define ps_uniforms_vec4 c"
        ),
        ["uniform", "vec4", name] if name.contains("_uniforms_vec4") => String::new(),
        ["#define", name, packed] if packed.contains("_uniforms_vec4[") => {
            format!(
                "#define {name} c[{}]",
                name.trim_start_matches(|letter: char| !letter.is_ascii_digit())
            )
        }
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
    let file = |compiled: &Compiled| {
        let given = to_glsl(judges, &compiled.bytes())?;
        let text = given.lines().map(|line| adapt(&given, line) + "\n").collect();
        Ok(SourceFile {
            name: "MojoShader's GLSL".into(),
            text,
            stage: compiled.reflection.as_ref().map(|of| of.stage),
        })
    };
    let (files, mut options) =
        (stages.iter().map(file).collect::<Outcome<Vec<_>>>()?, Options::default());
    (options.reflect, options.glsl.separable) = (true, true);
    let linked = nanoshade_compiler::link(&files, &options, &mut MemoryIncludes::default())?;
    let module = |(stage, file): (nanoshade_compiler::Shader, &SourceFile)| {
        let mut module = Module::of(stage.compile()?)?;
        for input in &mut module.interface.inputs {
            input.semantic = note(&file.text, "input", &input.name).map(Into::into);
        }
        for resource in &mut module.interface.resources {
            let number = resource
                .name
                .rsplit_once("_s")
                .and_then(|(_, number)| number.parse().ok())
                .unwrap_or(0);
            let classes =
                if let ResourceKind::UniformBuffer { .. } = resource.kind { "b" } else { "ts" };
            resource.registers = classes.chars().map(|class| Register { class, number }).collect();
        }
        Ok(module)
    };
    linked.into_iter().zip(&files).map(module).collect()
}
