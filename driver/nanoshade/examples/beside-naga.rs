//! Times the library beside naga's, in one process, on the GLSL of a folder that both take.
//!
//!     cargo run --release --features beside-naga --example beside-naga -- FOLDER

use naga::valid::{Capabilities, ValidationFlags, Validator};
use nanoshade::{MemoryIncludes, Options};
use std::path::Path;
use std::time::{Duration, Instant};

const ROUNDS: u32 = 40;

struct Shader {
    name: String,
    stage: naga::ShaderStage,
    text: String,
}

fn read(path: &Path) -> Option<Shader> {
    let stage = match path.extension()?.to_str()? {
        "vert" => naga::ShaderStage::Vertex,
        "frag" => naga::ShaderStage::Fragment,
        "comp" => naga::ShaderStage::Compute,
        _ => return None,
    };
    Some(Shader {
        name: path.display().to_string(),
        stage,
        text: std::fs::read_to_string(path).ok()?,
    })
}

fn with_nanoshade(Shader { name, text, .. }: &Shader) -> Option<Vec<u32>> {
    Some(
        nanoshade::compile(name, text, &Options::default(), &mut MemoryIncludes::default())
            .ok()?
            .spirv,
    )
}

fn with_naga(Shader { stage, text, .. }: &Shader) -> Option<Vec<u32>> {
    let module = naga::front::glsl::Frontend::default().parse(&(*stage).into(), text).ok()?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
    naga::back::spv::write_vec(&module, &info, &Default::default(), None).ok()
}

fn main() -> Result<(), &'static str> {
    let folder = std::env::args().nth(1).ok_or("expected a folder of GLSL")?;
    let compilers: [fn(&Shader) -> Option<Vec<u32>>; 2] = [with_nanoshade, with_naga];
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let mut shaders: Vec<_> = files.filter_map(|file| read(file.path())).collect();
    shaders.retain(|shader| compilers.iter().all(|compile| compile(shader).is_some()));
    // The two take turns, so that a change in the machine's speed reaches both.
    let mut best = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (compile, best) in compilers.iter().zip(&mut best) {
            let start = Instant::now();
            shaders.iter().for_each(|shader| _ = std::hint::black_box(compile(shader)));
            *best = start.elapsed().min(*best);
        }
    }
    let [ours, theirs] = best.map(|time| time.as_secs_f64() * 1e6 / shaders.len() as f64);
    println!(
        "{} shaders: {ours:.0} µs each, and {theirs:.0} µs with naga: {:.2}",
        shaders.len(),
        ours / theirs
    );
    Ok(())
}
