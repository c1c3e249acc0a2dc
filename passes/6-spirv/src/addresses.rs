//! Memory at an address. The IR's addresses are numbers, and each becomes a pointer where it is followed.

use crate::buffers::Contents;
use crate::internal::*;
use crate::places::Chain;

instruction!(Pointee, |e, form| {
    let mut chain = Chain::at(e.pointee(form, Contents::Type(form.ty))?, form.ty);
    chain.alignment = form.alignment;
    e.unwrap_block(&mut chain);
    Ok(chain)
});

impl Emitter<'_> {
    /// A pointer to `contents` at an address.
    pub(crate) fn pointee(&mut self, form: &Pointee, contents: Contents) -> Result<Root> {
        let (class, key) =
            (StorageClass::PhysicalStorageBuffer, (contents, form.qualifiers.clone()));
        self.out.require(Capability::PhysicalStorageBufferAddresses);
        let block = match self.pointees.get(&key) {
            Some(&block) => block,
            None => {
                let block = self.buffer_block("", contents, class, &form.qualifiers)?;
                self.out.decorate(block.ty, Mark::Block, &[]);
                *self.pointees.entry(key).or_insert(block)
            }
        };
        let (ty, mut address) = (self.pointer_type(class, block.ty), self.id(form.address)?);
        let is_limited = |scalar| self.survey.narrow.is_only_stored(scalar);
        let has_limited = match contents {
            Contents::Type(ty) => self.program.has_scalar(ty, &is_limited),
            Contents::Row(scalar) => is_limited(scalar),
        };
        // The validator allows no bit cast to a pointer at numbers that are only stored.
        let is_words = self.program.lanes(form.address) == 2;
        if is_words && has_limited {
            let long = self.numeric(Scalar::U64.times(1));
            address = self.out.value(Code::Bitcast, long, &[address]);
        }
        let cast = if is_words && !has_limited { Code::Bitcast } else { Code::ConvertUToPtr };
        let root = Root::new(None, self.out.value(cast, ty, &[address]), class);
        Ok(Root {
            is_writable: true,
            block: Some(block),
            sharing: self.sharing(&form.qualifiers),
            ..root
        })
    }
}
