//! SPIR-V as input: our own, glslang's, and what is not valid.

use nanoshade::generate::{Config, Random, sketch, tree_from_seed};
use nanoshade::{MemoryIncludes, Options, Report, Shader, SourceFile};
use proptest::strategy::ValueTree;
use std::process::Command;

fn open(name: &str, bytes: &[u8], options: &Options) -> Result<Shader, Report> {
    let file = SourceFile::read_from(name, bytes)?;
    Shader::new(name, &file.text, options, &mut MemoryIncludes::default())
}

/// Runs a tool on a file, and gives the file that it writes.
fn tool(command: &[&str], name: &str, input: &[u8]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), input).unwrap();
    let output = Command::new(command[0])
        .args(&command[1..])
        .args([name, "-o", "out"])
        .current_dir(&folder)
        .output()
        .unwrap();
    output.status.success().then(|| std::fs::read(folder.path().join("out")).unwrap())
}

/// Generated GLSL for Vulkan, each after its file name. Vulkan has no arrays of arrays of textures.
fn shaders(count: u64) -> impl Iterator<Item = (String, String)> {
    let sketches = (0..2 * count)
        .map(sketch)
        .filter(|of| !of.is_hlsl && !of.is_old && !of.text.contains("grid["))
        .map(|of| (format!("a.{}", of.stage), of.text));
    sketches.chain(
        (0..count / 4).map(|seed| {
            ("a.comp".into(), tree_from_seed(&Config::portable(), seed).current().glsl())
        }),
    )
}

fn assert_agree(name: &str, text: &str, spirv: &[u8]) {
    let options = Options::default();
    let checked = open("a.spv", spirv, &options)
        .and_then(|other| open(name, text.as_bytes(), &options)?.check_against(&other));
    checked.unwrap_or_else(|report| panic!("{text}{report}"));
}

#[test]
fn what_glslang_writes_agrees_with_our_front_end() {
    let mut count = 0;
    for (position, (name, text)) in shaders(80).enumerate() {
        let Some(spirv) =
            tool(&["glslangValidator", "--target-env", "vulkan1.1"], &name, text.as_bytes())
        else {
            continue;
        };
        let optimized = (position % 2 == 0).then(|| {
            tool(
                &[
                    "spirv-opt",
                    "--merge-return",
                    "--inline-entry-points-exhaustive",
                    "--ssa-rewrite",
                    "--merge-blocks",
                ],
                "a.spv",
                &spirv,
            )
        });
        assert_agree(&name, &text, &optimized.flatten().unwrap_or(spirv));
        count += 1;
    }
    assert!(count > 80, "{count}");
}

#[test]
fn our_own_output_reads_back_with_its_meaning_and_its_reflection() {
    for (position, (name, text)) in shaders(120).enumerate() {
        let mut options = Options::default();
        (options.reflect, options.pipeline) = (true, Some(nanoshade::Pipeline::ALL[position % 2]));
        let Ok(first) = open(&name, text.as_bytes(), &options).unwrap().compile() else { continue };
        if position % 2 == 0 {
            assert_agree(&name, &text, &first.bytes());
        }
        options.pipeline = None;
        let second = open("a.spv", &first.bytes(), &options)
            .and_then(Shader::compile)
            .unwrap_or_else(|report| panic!("{text}{report}"));
        let third = open("a.spv", &second.bytes(), &options).and_then(Shader::compile).unwrap();
        // A use that does nothing may go on the way.
        let [second, third] = [second, third].map(|of| {
            of.reflection.unwrap().to_json().replace(r#""used": false"#, r#""used": true"#)
        });
        assert_eq!(second, third, "{text}");
    }
}

const WHITE: &str =
    "#version 450\nlayout(location = 0) out vec4 y;  void main() { y = vec4(1.0); }";

#[test]
fn a_difference_from_the_other_shader_is_an_error() {
    let options = Options::default();
    let grey = open("a.frag", WHITE.replace("1.0", "0.5").as_bytes(), &options)
        .and_then(Shader::compile)
        .unwrap()
        .bytes();
    let report = open("a.frag", WHITE.as_bytes(), &options)
        .unwrap()
        .check_against(&open("a.spv", &grey, &options).unwrap())
        .unwrap_err();
    assert!(report.to_string().contains("was 1.0, and is now 0.5"), "{report}");
}

#[test]
fn either_order_of_bytes_is_read() {
    let options = Options::default();
    let compiled = open("a.frag", WHITE.as_bytes(), &options).and_then(Shader::compile).unwrap();
    let swapped: Vec<_> = compiled.spirv.iter().flat_map(|word| word.to_be_bytes()).collect();
    let [one, other] =
        [compiled.bytes(), swapped].map(|bytes| open("a.spv", &bytes, &options).unwrap().text());
    assert_eq!(one, other);
}

#[test]
fn what_is_not_supported_is_named_at_its_instruction() {
    let text = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require\nlayout(binding = 0) buffer B { int64_t x; };  void main() { x++; }";
    let spirv = tool(&["glslangValidator", "-V"], "a.comp", text.as_bytes()).unwrap();
    let said = open("a.spv", &spirv, &Options::default()).err().unwrap().to_string();
    assert!(
        said.contains("a number of 64 bits is not supported") && said.contains("OpTypeInt 64"),
        "{said}"
    );
}

#[test]
fn a_damaged_module_is_refused_or_compiled_and_never_blamed_on_the_compiler() {
    let (options, mut random, mut refused) = (Options::default(), Random(1), 0);
    for (name, text) in shaders(40) {
        let Ok(compiled) = open(&name, text.as_bytes(), &options).and_then(Shader::compile) else {
            continue;
        };
        for _ in 0..40 {
            let (mut words, count) = (compiled.spirv.clone(), compiled.spirv.len() as u32);
            let (at, other) =
                (random.between(1, count - 1) as usize, words[random.below(count) as usize]);
            words[at] = random.pick(&[
                other,
                other,
                words[at].wrapping_add(1),
                words[at] ^ 1 << 16,
                0,
                u32::MAX,
            ]);
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            if let Err(report) = open("a.spv", &bytes, &options).and_then(Shader::compile) {
                assert!(!report.to_string().contains("internal error"), "{report}");
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "{refused}");
}
