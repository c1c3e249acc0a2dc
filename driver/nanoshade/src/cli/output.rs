//! Writing results.

use super::messages::{Done, error};
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes to standard output. A reader that stops early is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Done {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn create_folder(path: &Path) -> Done {
    std::fs::create_dir_all(path)
        .map_err(|cause| error(format!("cannot create {}: {cause}", path.display())))
}

/// Refuses outputs of which one is the same file as an input.
pub fn spare_inputs(
    outputs: impl IntoIterator<Item: AsRef<Path>>,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Done {
    let inputs = LazyCell::new(|| {
        inputs
            .into_iter()
            .filter_map(|path| path.as_ref().canonicalize().ok())
            .collect::<HashSet<_>>()
    });
    let is_input = |path: &Path| {
        path.is_file() && path.canonicalize().is_ok_and(|path| inputs.contains(&path))
    };
    match outputs.into_iter().find(|path| is_input(path.as_ref())) {
        Some(path) => {
            Err(error(format!("the output {} would replace an input", path.as_ref().display())))
        }
        None => Ok(()),
    }
}

/// Refuses two outputs with one name. Each comes after what it is made from.
pub fn keep_apart<'a>(outputs: impl IntoIterator<Item = (&'a Path, &'a Path)>) -> Done {
    let mut writers = BTreeMap::new();
    for (origin, path) in outputs {
        if let Some(other) = writers.insert(path.strip_prefix(".").unwrap_or(path), origin) {
            let [other, origin, path] = [other, origin, path].map(Path::display);
            return Err(error(format!("{other} and {origin} would both be written to {path}")));
        }
    }
    Ok(())
}

/// Writes a file, or standard output for `-`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Done {
    if path == Path::new("-") {
        return print(bytes);
    }
    replace(path, bytes.as_ref())
        .map_err(|cause| error(format!("cannot write {}: {cause}", path.display())))
}

/// Replaces a file in one step, so that a failure leaves the old one whole. It keeps its mode.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match path.metadata() {
        // A device or a pipe must be written to, not replaced.
        Ok(existing) if !existing.is_file() => return std::fs::write(path, bytes),
        Ok(existing) => Some(existing),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let path = behind_links(path);
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let write = || {
        let mut file = File::create(&partial)?;
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        file.write_all(bytes)
    };
    write().and_then(|()| std::fs::rename(&partial, &path)).inspect_err(|_| {
        let _ = std::fs::remove_file(&partial);
    })
}

/// The file that a chain of symbolic links ends at, which need not exist. The chain must have no cycle.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = path.read_link() {
        path.pop();
        path.push(target);
    }
    path
}
