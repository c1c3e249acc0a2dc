//! Programs and passes that join a pipeline part of the way down.

use nanoshade::prelude::*;
use nanoshade::{MemoryIncludes, Options, Pipeline as Stock, Report, Shader, Target, nanopass::Ir};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const LIT: &str = "cbuffer Frame { float4x4 turn; float4 tint; };
    float4 main(float4 at : POSITION) : SV_Position {
        float4 sum = 0;
        for (int i = 0; i < 2; i++) sum += at.x > i ? mul(turn, at) : tint;
        return sum;
    }";

const GLOWING: &str = "Texture2D map; SamplerState plain; float4 tint;
    float4 main(float2 uv : TEXCOORD) : SV_Target { return tint * map.Sample(plain, uv); }";

fn open(name: &str, text: &str, options: &Options) -> Shader {
    Shader::new(name, text, options, &mut MemoryIncludes::default()).unwrap()
}

fn options(target: &str) -> Options {
    let mut options = Options::default();
    match Stock::ALL.into_iter().find(|stock| stock.to_string() == target) {
        Some(stock) => options.pipeline = Some(stock),
        None => options.target = target.parse().unwrap(),
    }
    options
}

#[test]
fn the_text_of_every_rung_compiles_to_the_same_bytes() {
    let vertex =
        ["default", "lowered", "vs_5_0", "vs_2_0"].map(|target| (target, "a.vert.hlsl", LIT));
    let pixel =
        ["ps_4_0", "ps_4_1", "ps_3_0", "ps_2_0"].map(|target| (target, "a.frag.hlsl", GLOWING));
    for (target, name, text) in vertex.into_iter().chain(pixel) {
        let (options, stock) = (options(target), Extras::default());
        let steps = match options.target {
            Target::Dxbc(_, model) => stock.direct3d(model),
            Target::Direct3d9(profile) => stock.direct3d_9(profile),
            _ => stock.steps(options.pipeline.unwrap(), false),
        };
        let whole = open(name, text, &options).compile().unwrap().bytes();
        let steps = nanopass::AnyStep::starting_in(&steps, Source::INFO);
        for step in steps.iter().filter(|step| step.from != step.to) {
            let halfway = open(name, text, &options).lower(&[step.name]).unwrap().text();
            let resumed = open("a.ir", &halfway, &options).compile().unwrap().bytes();
            assert!(resumed == whole, "{target}, after {}", step.name);
        }
    }
}

/// Compiles with a pass in the IR `I`, and gives how often that ran.
fn runs<I: nanoshade::pipelines::Rung>(mut options: Options) -> Result<u32, Report> {
    let count = Arc::new(AtomicU32::new(0));
    let shared = count.clone();
    options.extras = Extras::default().with(Step::<I, I>::new("count", move |module| {
        shared.fetch_add(1, Ordering::Relaxed);
        Ok(module)
    }));
    open("a.vert.hlsl", LIT, &options).compile().map(|_| count.load(Ordering::Relaxed))
}

#[test]
fn a_pass_of_the_users_runs_once_wherever_it_fits() {
    let mut reflecting = Options::default();
    reflecting.reflect = true;
    assert_eq!(runs::<Inlined>(reflecting).unwrap(), 1);
    assert_eq!(runs::<NoCounters>(Options::default()).unwrap(), 1);
    assert_eq!(runs::<NoJumps>(Options::default()).unwrap(), 1);
    assert_eq!(runs::<JumplessSsa>(options("vs_3_0")).unwrap(), 1);
    assert_eq!(runs::<Offsets>(options("vs_5_0")).unwrap(), 1);
}

#[test]
fn a_pass_that_is_not_on_the_way_is_an_error() {
    for (outcome, ir) in
        [(runs::<NoJumps>(options("default")), "NoJumps"), (runs::<Ssa>(options("vs_5_0")), "Ssa")]
    {
        let message = format!("the pass `count` would never run: the IR `{ir}` is not on the way");
        assert!(outcome.unwrap_err().to_string().contains(&message));
    }
}

#[test]
fn stored_text_opens_even_with_what_its_ir_now_lacks() {
    let text = "nanoshade-ir 1 Addressed (vertex)
        $x = varying in, f32, (location(0))
        $y = varying out, f32, (location(0))
        function @main() entry { %x = load $x  %y = tan [%x]  store $y, %y }";
    let shader = open("a.ir", text, &options("vs_5_0"));
    assert!(shader.text().contains("= tan ["));
    assert!(shader.compile().unwrap_err().to_string().contains("the IR `Addressed` has no `Tan`"));
}

#[test]
fn each_pass_says_what_it_rewrote() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let shader = open("a.vert.hlsl", LIT, &Options::default());
    shader
        .watched(move |done| sender.send((done.name, done.rewrites.to_string())).unwrap())
        .compile()
        .unwrap();
    let rewrites = std::collections::HashMap::<_, _>::from_iter(receiver);
    assert_eq!([&rewrites["expand_loops"], &rewrites["expand_equality"]], ["1 For", ""]);
}

#[test]
fn a_scalar_of_any_size_has_a_meaning_and_only_spirv_takes_it() {
    let text = "// buffer: 200 0\n// expect: 144 0x3c00
        nanoshade-ir 1 Source (compute)
        $b = buffer storage((set=0, binding=0)), sequence(u32, runtime, stride=4)
        function @main() entry {
          %0 = constant 0u  %1 = constant 1u  &first = element_of $b, %0  &second = element_of $b, %1
          %word = load &first  %byte = convert u8, %word  %twice = add [%byte, %byte]
          %sum = convert u32, %twice  store &first, %sum
          %one = constant 1.0hf  %half = bitcast u16, %one  %long = convert u64, %half
          %bits = convert u32, %long  store &second, %bits
        }";
    let (buffers, _) = open("a.ir", text, &Options::default()).run(None).unwrap();
    assert_eq!(buffers[0].to_string(), "b: 144 15360");
    let compile = |target| open("a.ir", text, &options(target)).compile();
    nanoshade_vulkan::validate(&compile("spirv").unwrap().spirv).unwrap();
    let error = compile("cs_5_0").unwrap_err().to_string();
    assert!(error.contains("`u8` is not supported on Direct3D"), "{error}");
}
