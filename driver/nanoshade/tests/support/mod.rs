//! A temporary folder to run commands in.

#![allow(dead_code)]

pub mod container;

use std::fs;
use std::process::Command;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub said: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Runs a line of the shell, in which `$N` is the command.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        let ran = self
            .start(Command::new("sh").args(["-c", line]).env("N", env!("CARGO_BIN_EXE_nanoshade")));
        assert_eq!(ran.status, 0, "{}{}", ran.out, ran.said);
        ran.out
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn names(&self, inside: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(inside)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.start(Command::new(env!("CARGO_BIN_EXE_nanoshade")).args(arguments.split(' ')))
    }

    pub fn start(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(&self.0).output().unwrap();
        let [out, said] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { status: output.status.code().unwrap(), out, said }
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!((ran.status, &*ran.said), (0, ""));
        ran.out
    }

    /// Compiles to valid SPIR-V, and gives its assembly as one line.
    #[track_caller]
    pub fn assembly(&self, arguments: &str) -> String {
        self.shell(&format!("$N {arguments} -o out.spv && spirv-val --target-env vulkan1.3 --scalar-block-layout out.spv"));
        Vec::from_iter(self.shell("spirv-dis out.spv").split_whitespace()).join(" ") + " "
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, message: &str) {
        let ran = self.run(arguments);
        assert!(
            ran.status == 1 && ran.said.contains(message),
            "status {}: {}",
            ran.status,
            ran.said
        );
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str], unwanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "expected `{part}` in {text}");
    }
    for part in unwanted {
        assert!(!text.contains(part), "did not expect `{part}` in {text}");
    }
}

/// Says that a test is left out for lack of something, or fails if `NANOSHADE_SKIP_NOTHING` is set.
pub fn skip(lack: &str) {
    assert!(std::env::var_os("NANOSHADE_SKIP_NOTHING").is_none(), "{lack}");
    // The harness would swallow `eprintln!` in a test that passes.
    std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {lack}\n").as_bytes())
        .unwrap();
}

/// Whether `spirv-val` and its kin know today's extensions. If not, the caller [skips](skip) what needs them.
pub fn has_current_spirv_tools() -> bool {
    let version = Folder::with(&[]).shell("spirv-val --version");
    let year = version.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    let is_current = year.unwrap() >= "2026";
    if !is_current {
        skip("SPIRV-Tools is older than 2026");
    }
    is_current
}
