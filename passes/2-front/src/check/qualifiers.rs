//! All that a declaration says besides its type and name, in one form for both languages.

use crate::internal::*;

/// What one qualifier, layout id or attribute sets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Word(Word),
    Location,
    Component,
    Index,
    Binding,
    Set,
    /// HLSL's `register`, with its class. The value is its number.
    Register(char),
    /// The space of a `register`.
    Space,
    Offset,
    Align,
    ConstantId,
    Attachment,
    PushConstant,
    Format(Format),
    Rules(Rules),
    /// Whether the IR's matrices are stored by row.
    RowMajor(bool),
    Semantic(Symbol),
    BuiltIn(BuiltIn),
    /// A row of GLSL's table of stage modes.
    Mode(u8),
    LocalSize(u8),
    LocalSizeId(u8),
    Stream,
    /// It is an array that is declared with no length.
    Grows,
    /// Its location is not one that the source names for it.
    Assigned,
    /// The location that it names, which its output in the stage before must be given.
    Wanted,
    /// HLSL's `InputPatch` or `OutputPatch`.
    Patch(Direction),
    /// The value is the number of its [`Claim`] to registers.
    Claim,
    /// The binding of a structured buffer's counter.
    CounterBinding,
    /// Its [`Offset`](Tag::Offset) is a `packoffset`.
    PackOffset,
    /// A later field may have its name.
    Hidable,
    /// It is the last field of a base of its struct.
    EndsBase,
    /// The number of samples in the type of a multisampled texture.
    Samples,
    /// It is `mediump` or `lowp`, in a language where that has an effect.
    Relaxed,
    /// A rasterizer-ordered view, on its way to Direct3D.
    Ordered,
    /// The minimum precision of its type, on its way to Direct3D.
    MinPrecision(MinPrecision),
    /// The width of a bit-field, before it has its place.
    Bits,
    /// It holds the bit-field with this name. The value is 256 times its first bit, and its width.
    BitField(Symbol),
    /// It is declared as a `ConstantBuffer`, or with `true` as a `TextureBuffer`.
    Uniforms(bool),
    /// A buffer that has a counter, whether that is used or not.
    Counted,
    /// A sampler that takes the binding of a texture.
    Combined,
    BufferReference,
    ReferenceAlign,
    ShaderRecord,
    Heap,
    HeapStride,
    PrimitiveCulling,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    /// An entry of the table of what the source gives by SPIR-V's numbers.
    Spirv(u32),
}

impl From<Word> for Tag {
    fn from(word: Word) -> Self {
        Tag::Word(word)
    }
}

impl Tag {
    pub fn is_precision(self) -> bool {
        matches!(self, Tag::Word(Word::HighP | Word::MediumP | Word::LowP))
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Tag::Word(word) if MEMORY.iter().any(|&(memory, _)| memory == word))
    }

    pub fn is_interpolation(self) -> bool {
        use Word::*;
        matches!(
            self,
            Tag::Word(Flat | Smooth | NoPerspective | Centroid | Sample | Linear | NoInterpolation)
        )
    }

    /// Whether any declaration of a value may have it.
    pub fn is_universal(self) -> bool {
        self.is_precision()
            || matches!(
                self,
                Tag::Word(Word::Precise | Word::NonUniform | Word::SNorm | Word::UNorm)
                    | Tag::Relaxed
                    | Tag::Grows
                    | Tag::Assigned
                    | Tag::Patch(_)
                    | Tag::Claim
                    | Tag::Hidable
                    | Tag::EndsBase
                    | Tag::Samples
                    | Tag::Ordered
                    | Tag::MinPrecision(_)
                    | Tag::PackOffset
            )
    }
}

const MEMORY: [(Word, Qualifier); 12] = [
    (Word::DeviceCoherent, Qualifier::Scope(MemoryScope::Device)),
    (Word::QueueFamilyCoherent, Qualifier::Scope(MemoryScope::QueueFamily)),
    (Word::WorkgroupCoherent, Qualifier::Scope(MemoryScope::Workgroup)),
    (Word::SubgroupCoherent, Qualifier::Scope(MemoryScope::Subgroup)),
    (Word::ShaderCallCoherent, Qualifier::Scope(MemoryScope::ShaderCall)),
    (Word::NonPrivate, Qualifier::NonPrivate),
    (Word::ReadOnly, Qualifier::ReadOnly),
    (Word::WriteOnly, Qualifier::WriteOnly),
    (Word::Coherent, Qualifier::Coherent),
    (Word::GloballyCoherent, Qualifier::Coherent),
    (Word::Volatile, Qualifier::Volatile),
    (Word::Restrict, Qualifier::Restrict),
];

/// One qualifier, as it was written.
#[derive(Clone, Copy)]
pub struct Entry {
    pub tag: Tag,
    pub value: u32,
    pub span: Span,
    /// Its spelling, unless it is a [`Word`] or has none.
    name: Option<Symbol>,
}

impl Entry {
    /// Another qualifier, which this one implies.
    pub fn with(self, tag: Tag, value: u32) -> Self {
        Self { tag, value, ..self }
    }
}

/// The qualifiers of one declaration. Of two that set the same thing, the later wins.
#[derive(Clone, Default)]
pub struct Qualifiers(pub Vec<Entry>);

impl Qualifiers {
    pub fn set(&mut self, tag: impl Into<Tag>, value: u32, span: Span, name: Option<Symbol>) {
        let tag = tag.into();
        self.remove(tag);
        self.0.push(Entry { tag, value, span, name });
    }

    pub fn remove(&mut self, tag: impl Into<Tag>) {
        let tag = tag.into();
        self.0.retain(|entry| entry.tag != tag);
    }

    pub fn get(&self, tag: Tag) -> Option<u32> {
        self.0.iter().rev().find(|entry| entry.tag == tag).map(|entry| entry.value)
    }

    pub fn has(&self, tag: impl Into<Tag>) -> bool {
        self.get(tag.into()).is_some()
    }

    /// What `pick` makes of the last tag that it knows.
    pub fn find<T>(&self, pick: impl Fn(Tag) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|entry| pick(entry.tag))
    }

    pub fn row_major(&self) -> Option<bool> {
        self.find(|tag| if let Tag::RowMajor(by_row) = tag { Some(by_row) } else { None })
    }

    pub fn rules(&self) -> Option<Rules> {
        self.find(|tag| if let Tag::Rules(rules) = tag { Some(rules) } else { None })
    }

    pub fn precision(&self) -> Option<Tag> {
        self.find(|tag| tag.is_precision().then_some(tag))
    }

    pub fn format(&self) -> Option<Format> {
        self.find(|tag| if let Tag::Format(format) = tag { Some(format) } else { None })
    }

    pub fn min_precision(&self) -> Option<MinPrecision> {
        self.find(|tag| {
            if let Tag::MinPrecision(min_precision) = tag { Some(min_precision) } else { None }
        })
    }

    pub fn semantic(&self) -> Option<Symbol> {
        self.find(|tag| if let Tag::Semantic(name) = tag { Some(name) } else { None })
    }

    /// These, after those of `outer` that are `inherited`.
    pub fn inside(&self, outer: &Self, inherited: impl Fn(Tag) -> bool) -> Self {
        let kept = outer.0.iter().filter(|entry| inherited(entry.tag) && !self.has(entry.tag));
        Self(kept.chain(&self.0).copied().collect())
    }

    /// What they say of the use of a buffer or an image. Of several scopes the widest comes first.
    pub fn memory(&self) -> Vec<Qualifier> {
        let mut all: Vec<_> = MEMORY
            .iter()
            .filter(|&&(word, _)| self.has(word))
            .map(|&(_, qualifier)| qualifier)
            .collect();
        // Plain `coherent` is for the queue family, so it leaves no room for a narrower scope.
        if all.contains(&Qualifier::Coherent) {
            all.retain(
                |said| !matches!(said, Qualifier::Scope(scope) if *scope != MemoryScope::Device),
            );
        } else if matches!(all.first(), Some(Qualifier::Scope(_))) {
            all.push(Qualifier::Coherent);
        }
        all
    }

    /// Whether they allow less precision.
    pub fn is_relaxed(&self) -> bool {
        self.has(Tag::Relaxed)
    }
}

impl Checker<'_> {
    /// Reads the qualifiers and attributes before a declaration.
    pub fn qualifiers(
        &mut self,
        written: &[ast::Qualifier],
        attributes: &[ast::Attribute],
    ) -> Checked<Qualifiers> {
        let mut all = Qualifiers::default();
        self.dialect.allow_words(self, written)?;
        let from_attributes = self.all(attributes, |this, attribute| {
            this.dialect.attribute(this, attribute, &mut all).map(|is_known| {
                if !is_known {
                    this.unknown_attribute(attribute)
                }
            })
        });
        self.all(written, |this, qualifier| match &qualifier.kind {
            &ast::QualifierKind::Word(word) => this.word(word, qualifier.span, &mut all),
            ast::QualifierKind::Layout(ids) => {
                this.all(ids, |this, id| this.layout_id(id, &mut all)).map(drop)
            }
            ast::QualifierKind::Spirv(spirv) => this.spirv_qualifier(spirv, &mut all),
            ast::QualifierKind::Subroutine(_) => {
                fail!(this, qualifier.span, "subroutines are not supported")
            }
        })?;
        from_attributes.map(|_| all)
    }

    fn word(&mut self, word: Word, span: Span, all: &mut Qualifiers) -> Checked {
        use Word::*;
        const RIVALS: &[&[Word]] = &[
            &[NoInterpolation, Centroid],
            &[NoInterpolation, Sample],
            &[NoInterpolation, Linear],
            &[NoInterpolation, NoPerspective],
            &[SNorm, UNorm],
            &[Point, Line, Triangle, LineAdj, TriangleAdj],
            &[Flat, Smooth, NoPerspective],
            &[Centroid, Sample, Patch],
            &[HighP, MediumP, LowP],
            &[RowMajor, ColumnMajor],
            &[Static, Uniform],
            &[Static, Extern],
            &[Vertices, Indices, Primitives, Payload],
        ];
        require!(self, !all.has(word), span, "`{word}` is repeated");
        let rivals =
            RIVALS.iter().filter(|group| group.contains(&word)).flat_map(|group| group.iter());
        if let Some(rival) = rivals.copied().find(|&rival| all.has(rival)) {
            return fail!(self, span, "`{word}` conflicts with `{rival}`");
        }
        self.b.header().precise |= word == Precise;
        all.set(word, 0, span, None);
        if matches!(word, RowMajor | ColumnMajor) {
            // A row of HLSL is a column of the IR.
            all.set(Tag::RowMajor(word == ColumnMajor), 0, span, None);
        }
        Ok(())
    }

    /// Refuses any qualifier that does not apply to `what`.
    pub fn allow(
        &mut self,
        qualifiers: &Qualifiers,
        what: &str,
        applies: impl Fn(Tag) -> bool,
    ) -> Checked {
        let is_free = |tag: Tag| tag.is_universal() || self.dialect.allows(Declared::Anything, tag);
        let Some(entry) =
            qualifiers.0.iter().find(|entry| !is_free(entry.tag) && !applies(entry.tag))
        else {
            return Ok(());
        };
        fail!(self, entry.span, "`{}` does not apply to {what}", self.spell(entry))
    }

    /// A qualifier as the source has it.
    pub fn spell(&self, entry: &Entry) -> String {
        match (entry.tag, entry.name) {
            (_, Some(name)) => self.text(name).into(),
            (Tag::Word(word), _) => word.to_string(),
            (Tag::Offset, _) => "packoffset".into(),
            (Tag::Bits, _) => "a width in bits".into(),
            (Tag::Uniforms(_), _) => "ConstantBuffer".into(),
            _ => "register".into(),
        }
    }
}
