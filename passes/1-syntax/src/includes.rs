//! Where `#include` finds its text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use nanoshade_diagnostics::decode;

use crate::limits::MAX_SOURCE_BYTES;

/// A source of included files.
pub trait Includes {
    /// The file that `name` means in the file `from`. `quoted` tells `"name"` from `<name>`.
    fn find(&mut self, name: &str, quoted: bool, from: &Path) -> Option<PathBuf>;

    /// The text of a file that was found. Each is read once.
    fn read(&mut self, path: &Path) -> io::Result<String>;

    /// A key that is the same for every path to one file, for `#pragma once`.
    fn identity(&mut self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// Includes from the file system. `"name"` is looked for beside the including file and then in
/// the directories; `<name>` in the directories first. A backslash separates as a slash does.
/// If no file has the very name, one whose name differs only in case will do, as it would on Windows.
#[derive(Clone, Debug, Default)]
pub struct FileIncludes {
    /// The directories to search, as `-I` gives them.
    pub directories: Vec<PathBuf>,
}

impl Includes for FileIncludes {
    fn find(&mut self, name: &str, quoted: bool, from: &Path) -> Option<PathBuf> {
        let paths = || candidates(name, quoted, from, &self.directories);
        paths()
            .find(|path| path.is_file())
            .or_else(|| paths().find_map(|path| in_any_case(&path).filter(|path| path.is_file())))
    }

    fn read(&mut self, path: &Path) -> io::Result<String> {
        read_source(path)
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }
}

/// The one thing that a path names if case does not matter.
fn in_any_case(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |folder, component| {
        if folder.join(component).exists() {
            return Some(folder.join(component));
        }
        let wanted = component.as_os_str().to_str()?.to_lowercase();
        let names =
            Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let mut matches =
            names.filter(|name| name.to_str().is_some_and(|name| name.to_lowercase() == wanted));
        matches.next().filter(|_| matches.next().is_none()).map(|name| folder.join(name))
    })
}

/// Reads and decodes a source file.
pub fn read_source(path: &Path) -> io::Result<String> {
    Ok(decode(&read_bytes(File::open(path)?)?))
}

/// Reads a source. Any past [`MAX_SOURCE_BYTES`] is refused before it is all read.
pub fn read_bytes(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    stream.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, too_much_source()));
    }
    Ok(bytes)
}

pub(crate) fn too_much_source() -> String {
    format!("the source text is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)
}

/// Includes from memory, searched as files are with the root as the one directory.
/// The default has no files.
#[derive(Clone, Debug, Default)]
pub struct MemoryIncludes {
    files: BTreeMap<PathBuf, String>,
}

impl<P: AsRef<Path>, T: Into<String>> FromIterator<(P, T)> for MemoryIncludes {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let files = files.into_iter().map(|(path, text)| (normalise(path.as_ref()), text.into()));
        Self { files: files.collect() }
    }
}

impl Includes for MemoryIncludes {
    fn find(&mut self, name: &str, quoted: bool, from: &Path) -> Option<PathBuf> {
        candidates(name, quoted, from, &[PathBuf::new()])
            .map(|path| normalise(&path))
            .find(|path| self.files.contains_key(path))
    }

    fn read(&mut self, path: &Path) -> io::Result<String> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

fn candidates<'a>(
    name: &str,
    quoted: bool,
    from: &'a Path,
    directories: &'a [PathBuf],
) -> impl Iterator<Item = PathBuf> + use<'a> {
    let name = name.replace('\\', "/");
    let (first, last) = if quoted { (from.parent(), None) } else { (None, from.parent()) };
    let order = first.into_iter().chain(directories.iter().map(PathBuf::as_path)).chain(last);
    order.map(move |directory| directory.join(&name))
}

/// Removes `.` and `directory/..`.
fn normalise(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}
