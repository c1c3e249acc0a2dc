//! The flags that add chunks to a container, take them out, or save them.

use super::flags::Request;
use crate::{Container, edit_container};
use std::path::Path;

const PRIVATE: &[u8; 4] = b"PRIV";
const ROOT_SIGNATURE: &[u8; 4] = b"RTS0";

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

/// The bytecode with what the flags put in, and without what they strip.
pub fn edit(request: &Request, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let private = request.file("setprivate").map(read).transpose()?;
    let root = request.file("setrootsignature").map(read).transpose()?;
    let mut added = Vec::from_iter(private.as_deref().map(|data| (PRIVATE, data)));
    if let Some(file) = &root {
        let chunk = Container::read(file).ok().and_then(|file| file.chunk(ROOT_SIGNATURE));
        added.push((
            ROOT_SIGNATURE,
            chunk.ok_or("the file of /setrootsignature has no root signature")?,
        ));
    }
    if added.is_empty() && (request.stripped.is_empty() || !bytes.starts_with(b"DXBC")) {
        return Ok(bytes);
    }
    let edited = edit_container(&bytes, |Container(chunks)| {
        chunks.retain(|(tag, _)| {
            !request.stripped.contains(tag) && added.iter().all(|new| new.0 != *tag)
        });
        chunks.extend(&added);
    });
    edited.map_err(|fault| format!("cannot change the chunks of the bytecode: {fault}"))
}

/// The files that the flags take out of the bytecode.
pub fn extract<'a>(request: &'a Request, bytes: &[u8]) -> Result<Vec<(&'a Path, Vec<u8>)>, String> {
    let chunk = |tag, what| {
        let chunk = Container::read(bytes).ok().and_then(|container| container.chunk(tag));
        chunk.ok_or_else(|| format!("the bytecode has no {what}"))
    };
    let mut files = Vec::new();
    if let Some(path) = request.file("getprivate") {
        files.push((path, chunk(PRIVATE, "private data")?.into()));
    }
    if let Some(path) = request.file("extractrootsignature") {
        let root = vec![(ROOT_SIGNATURE, chunk(ROOT_SIGNATURE, "root signature")?)];
        files.push((path, edit_container(bytes, |container| container.0 = root)?));
    }
    Ok(files)
}
