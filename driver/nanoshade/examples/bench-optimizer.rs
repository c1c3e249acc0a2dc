//! Measures `nanoshade compile -O` beside `glslc -O`.
//!
//!     bench-optimizer NANOSHADE GLSLC SHADERS [MAKE_LARGE]
//!
//! It counts the instructions in function bodies for the GLSL under `SHADERS`. Given the tool that
//! prints large shaders, it also times each shape at two sizes. It needs `spirv-val`, `timeout` and
//! GNU `time`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHAPES: [(&str, u32); 7] = [
    ("statements", 100_000),
    ("terms", 100_000),
    ("table", 60_000),
    ("branches", 10_000),
    ("loops", 10_000),
    ("functions", 10_000),
    ("nesting", 800),
];
const PATIENCE: &str = "20";
const OP_FUNCTION: u32 = 54;

/// A compiler's command line, up to its input.
struct Compiler(Vec<String>);

impl Compiler {
    fn spirv(&self, shader: &Path) -> Result<Option<Vec<u32>>> {
        let output =
            Command::new(&self.0[0]).args(&self.0[1..]).arg(shader).args(["-o", "-"]).output()?;
        Ok(output
            .status
            .success()
            .then(|| output.stdout.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
    }

    /// CPU seconds and peak megabytes, or `None` for a crash or a time-out.
    fn cost(&self, shader: &Path) -> Result<Option<(f64, f64)>> {
        let mut command = Command::new("time");
        command
            .args(["-f", "%U %S %M", "timeout", PATIENCE])
            .args(&self.0)
            .arg(shader)
            .args(["-o", "-"]);
        let output = command.stdout(Stdio::null()).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        let figures: Vec<f64> = said
            .lines()
            .last()
            .unwrap_or_default()
            .split(' ')
            .filter_map(|figure| figure.parse().ok())
            .collect();
        Ok(match figures[..] {
            [user, system, kilobytes] if output.status.success() => {
                Some((user + system, kilobytes / 1024.0))
            }
            _ => None,
        })
    }
}

/// Functions are the last part of a module.
fn body_instructions(spirv: &[u32]) -> usize {
    let starts = std::iter::successors(Some(5), |&at| {
        Some(at + (spirv[at] >> 16) as usize).filter(|&next| next < spirv.len())
    });
    starts.skip_while(|&at| spirv[at] & 0xffff != OP_FUNCTION).count()
}

fn shaders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(shaders(&path)?);
        } else if path
            .extension()
            .and_then(|extension| nanoshade::Stage::from_extension(extension.to_str()?))
            .is_some()
        {
            found.push(path);
        }
    }
    Ok(found)
}

fn compare_sizes([ours, peer]: &[Compiler; 2], folder: &Path) -> Result<()> {
    let mut rows = Vec::new();
    for shader in shaders(folder)? {
        if let Some((ours, peer)) = ours.spirv(&shader)?.zip(peer.spirv(&shader)?) {
            nanoshade_vulkan::validate(&ours)
                .map_err(|error| format!("{}: {error}", shader.display()))?;
            rows.push((body_instructions(&ours), body_instructions(&peer), shader));
        }
    }
    rows.sort_by_key(|(ours, peer, shader)| (*peer as i64 - *ours as i64, shader.clone()));
    let (all_ours, all_peer) =
        rows.iter().fold((0, 0), |(a, b), (ours, peer, _)| (a + ours, b + peer));
    println!("{:>9} {:>9}  instructions in function bodies", "nanoshade", "glslc");
    println!(
        "{all_ours:>9} {all_peer:>9}  all {} shaders that both compile; the ten worst follow",
        rows.len()
    );
    rows.iter().take(10).for_each(|(ours, peer, shader)| {
        println!("{ours:>9} {peer:>9}  {}", shader.strip_prefix(folder).unwrap_or(shader).display())
    });
    Ok(())
}

fn compare_times(compilers: &[Compiler; 2], make_large: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let shader = folder.path().join("large.comp");
    println!("\n{:<18} {:>18} {:>18}", "CPU time, memory", "nanoshade", "glslc");
    for (shape, size) in
        SHAPES.into_iter().flat_map(|(shape, size)| [(shape, size / 10), (shape, size)])
    {
        std::fs::write(
            &shader,
            Command::new(make_large).args([shape, &size.to_string()]).output()?.stdout,
        )?;
        let show = |cost: Option<(f64, f64)>| {
            cost.map_or("did not finish".into(), |(seconds, megabytes)| {
                format!("{seconds:.2} s {megabytes:5.0} MB")
            })
        };
        println!(
            "{shape:<11}{size:>7} {:>18} {:>18}",
            show(compilers[0].cost(&shader)?),
            show(compilers[1].cost(&shader)?)
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [nanoshade, glslc, folder, make_large @ ..] = &arguments[..] else {
        return Err("expected NANOSHADE GLSLC SHADERS [MAKE_LARGE]".into());
    };
    let compilers = [
        Compiler(vec![nanoshade.clone(), "compile".into(), "-O".into()]),
        Compiler(vec![glslc.clone(), "-O".into()]),
    ];
    compare_sizes(&compilers, Path::new(folder))?;
    make_large.iter().try_for_each(|tool| compare_times(&compilers, tool))
}
