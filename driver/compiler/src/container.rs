//! Changing the chunks of a finished container.

use crate::Container;
use nanoshade_bytecode::Chunk;

/// A DXBC container with the chunks that `edit` leaves, and the checksum of those.
pub fn edit_container<'a>(
    bytes: &'a [u8],
    edit: impl FnOnce(&mut Container<'a>),
) -> Result<Vec<u8>, String> {
    let mut container = Container::read(bytes)?;
    edit(&mut container);
    let chunks = container.0.into_iter().map(|(tag, contents)| (tag, Chunk(contents.into())));
    Ok(nanoshade_dxbc::pack(chunks.collect()))
}
