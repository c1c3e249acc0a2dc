//! The tests that are files under `shaders/`, and the generated page of the manual.
//!
//! `BLESS=1 cargo test -p nanoshade --test files` rewrites what is expected.

use libtest_mimic::{Arguments, Failed, Trial};
use nanoshade::nanopass::text::{self, Listing};
use nanoshade::nanopass::{Program, Span};
use nanoshade::{Checked, Extras, Options, Pipeline, Progress, Shader, Target};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

fn expect_file(path: &Path, actual: &str) -> Result<(), Failed> {
    if std::env::var_os("BLESS").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    let expected = fs::read_to_string(path)?.replace("\r\n", "\n");
    let diff = similar::TextDiff::from_lines(&*expected, actual).unified_diff().to_string();
    if diff.is_empty() {
        Ok(())
    } else {
        Err(format!("{} differs:\n{diff}", path.display()).into())
    }
}

/// A test in GLSL or HLSL may leave out locations, and give uniforms initial values.
fn options(path: &Path) -> Options {
    let mut options = Options::default();
    options.reflect = path.extension().is_some_and(|extension| extension != "ir");
    options.glsl.auto_map_locations = true;
    options
}

/// The shader runs, every pass keeps its meaning, and each pipeline that has its IR gives valid SPIR-V.
fn works(path: &Path) -> Result<(), Failed> {
    let mut options = options(path);
    options.optimize = true;
    if let Checked::NeverRan(reason) = Shader::open(path, &options)?.check()? {
        return Err(reason.into());
    }
    for (pipeline, optimize) in
        Pipeline::ALL.into_iter().flat_map(|pipeline| [(pipeline, false), (pipeline, true)])
    {
        (options.pipeline, options.optimize) = (Some(pipeline), optimize);
        let shader = Shader::open(path, &options)?;
        if pipeline.steps(optimize).iter().any(|step| step.from.name == shader.program().ir_name())
        {
            nanoshade_vulkan::validate(&shader.compile()?.spirv)?;
        }
    }
    Ok(())
}

/// A test runs the passes up to its folder's, or those of a `// passes:` line. With a
/// `// refused:` line, they must give that error. A `// target:` line chooses the pipeline, which is checked too.
fn before_and_after(path: &Path, pass: &str) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let passes = text.lines().find_map(|line| line.strip_prefix("// passes: ")).unwrap_or(pass);
    let (mut options, passes) = (options(path), Vec::from_iter(passes.split(", ")));
    if let Some(target) = text.lines().find_map(|line| line.strip_prefix("// target: ")) {
        options.target = target.parse()?;
    }
    let (sender, changes) = std::sync::mpsc::channel();
    let mut previous = Listing::default();
    let watcher = move |progress: Progress| {
        let program = progress.program.unwrap();
        let listing = previous.next(program);
        if listing.differs() {
            assert_is_text_of(&listing, program);
        }
        sender.send((progress.name, listing.differs())).unwrap();
        previous = listing;
    };
    let after = Shader::open_watched(path, &options, watcher)?.lower(&passes);
    if let Some(message) = text.lines().find_map(|line| line.strip_prefix("// refused: ")) {
        let is_refused = after
            .is_err_and(|report| report.iter().any(|(said, _)| said.message.contains(message)));
        return if is_refused { Ok(()) } else { Err("it is not refused so".into()) };
    }
    let after_text = after?.text();
    if !changes.try_iter().any(|change| change == (pass, true)) {
        return Err("the pass changes nothing".into());
    }
    expect_file(&path.with_extension("after.ir"), &after_text)?;
    if options.target != Target::SpirV
        && let Checked::NeverRan(reason) = Shader::open(path, &options)?.check()?
    {
        return Err(reason.into());
    }
    works(path)
}

/// The labels that a listing takes over must leave it the text of the same program.
fn assert_is_text_of(listing: &Listing, program: &dyn Program) {
    let lines = String::from_iter(listing.lines.iter().map(|line| format!("{}\n", line.text)));
    let parsed = program.ir().unrestricted().parse(&lines, Span(1)).unwrap();
    assert_eq!(text::print(&*parsed), text::print(program));
}

fn main() {
    let (shaders, mut trials) = (root().join("shaders"), Vec::new());
    let name = |path: &Path| path.strip_prefix(&shaders).unwrap().display().to_string();

    let mut passes: Vec<_> = Extras::default().every_pass().iter().map(|step| step.name).collect();
    passes.sort_unstable();
    passes.dedup();
    for pass in passes {
        let folder = shaders.join("passes").join(pass);
        let mut tests = if folder.is_dir() { entries(&folder) } else { Vec::new() };
        tests.retain(|path| !name(path).ends_with(".after.ir"));
        assert!(!tests.is_empty(), "the pass `{pass}` has no test in {}", folder.display());
        trials.extend(
            tests
                .into_iter()
                .map(|path| Trial::test(name(&path), move || before_and_after(&path, pass))),
        );
    }

    let whole =
        ["examples", "regressions"].into_iter().flat_map(|folder| entries(&shaders.join(folder)));
    let whole = whole.filter(|path| {
        path.extension().is_some_and(|extension| extension != "glsl" && extension != "spv")
    });
    trials.extend(whole.map(|path| Trial::test(name(&path), move || works(&path))));
    trials.push(Trial::test("docs/irs.md", || {
        expect_file(&root().join("docs/irs.md"), &nanoshade::ladder::manual(&Extras::default()))
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
