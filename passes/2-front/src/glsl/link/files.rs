//! The globals and blocks that several files declare.

use super::agreement::{Agree, BlockShape};
use crate::internal::*;

/// The first declaration of a global, with the first initialiser and with what else is known of it.
#[derive(Clone)]
pub struct Global<T> {
    declared: Field,
    initial: Initializer,
    known: T,
}

/// What the files of a stage have declared.
#[derive(Default)]
pub struct Globals {
    variables: FxHashMap<Symbol, Global<(Option<Word>, Term)>>,
    blocks: FxHashMap<(Word, Symbol), (BlockShape, Vec<Entity>)>,
    /// The offsets of the loose uniforms whose initial values are noted.
    pub initialized: FxHashSet<u32>,
}

/// How the declarations of one variable or block agree, in any two files.
fn between_files(tag: Tag) -> Agree {
    match tag {
        Tag::Location | Tag::Binding | Tag::Set | Tag::Offset | Tag::Index => Agree::IfBoth,
        Tag::Component | Tag::Align | Tag::Format(_) | Tag::PushConstant | Tag::Attachment => {
            Agree::Always
        }
        Tag::Word(Word::Invariant | Word::Patch) => Agree::Always,
        Tag::Word(Word::Smooth) => Agree::Never,
        tag if tag.is_interpolation() || tag.is_memory() => Agree::Always,
        _ => Agree::Never,
    }
}

impl Checker<'_> {
    /// Checks a declaration against an earlier one, and gives the initialiser that they have.
    fn merge<T>(
        &mut self,
        new: &Field,
        initial: &Initializer,
        old: &Global<T>,
    ) -> Checked<Initializer> {
        self.agree(new, &old.declared, true, &between_files)?;
        match (initial, &old.initial) {
            (Initializer::None, only) | (only, Initializer::None) => Ok(only.clone()),
            (Initializer::Constant(one), Initializer::Constant(other)) if one == other => {
                Ok(initial.clone())
            }
            _ => Err(self.clash(
                new.name.span,
                old.declared.name.span,
                format!("`{}` has another initialiser elsewhere", &self.unit[new.name]),
            )),
        }
    }

    /// The global that an earlier declaration in this stage made, or else the one that `make` gives.
    pub fn global_of_stage(
        &mut self,
        declared: &Field,
        word: Option<Word>,
        initial: Initializer,
        make: impl FnOnce(&mut Self) -> Checked<Term>,
    ) -> Checked<Term> {
        let ast::Name { symbol, span, .. } = declared.name;
        let is_repeat =
            self.redeclared_array(declared)?.is_none() && self.earlier(declared.name).is_some();
        let Some(old) = self.glsl.globals.variables.get(&symbol).cloned() else {
            let term = make(self)?;
            self.glsl.globals.variables.insert(
                symbol,
                Global { declared: declared.clone(), initial, known: (word, term) },
            );
            return Ok(term);
        };
        let (earlier, mut term) = old.known;
        if is_repeat {
            // Binding the name reports that.
            return Ok(term);
        }
        if word != earlier {
            let message =
                format!("`{}` has another storage qualifier elsewhere", self.text(symbol));
            return Err(self.clash(span, old.declared.name.span, message));
        }
        let initial = self.merge(declared, &initial, &old)?;
        self.glsl.globals.variables.insert(symbol, Global { initial, ..old });
        if let Held::Place(_, rights) = &mut term.held {
            rights.grows = declared.qualifiers.has(Tag::Grows);
        }
        Ok(Term { span, ..term })
    }

    /// Checks a uniform against its declarations in other files of any stage.
    pub fn uniform_of_program(&mut self, declared: &Field, initial: &Initializer) -> Checked {
        let ast::Name { symbol, span, .. } = declared.name;
        if !self.link.has_several_files || self.earlier(declared.name).is_some() {
            return Ok(());
        }
        let Some(mut old) = self.link.uniforms.get(&symbol).cloned() else {
            self.link.uniforms.insert(
                symbol,
                Global { declared: declared.clone(), initial: initial.clone(), known: false },
            );
            return Ok(());
        };
        old.initial = self.merge(declared, initial, &old)?;

        if self.is_es() && declared.qualifiers.precision() != old.declared.qualifiers.precision() {
            let error = Diagnostic::error(
                span,
                format!("`{}` has another precision elsewhere", self.text(symbol)),
            );
            let error = error.note(old.declared.name.span, "the other declaration is here");
            // In ES 1.00 that only matters if both stages use it.
            if self.has(Feature::Es300) {
                return Err(self.report(error));
            }
            self.glsl.forbidden.extend(old.known.then_some((symbol, error)));
        }
        old.declared.qualifiers = old
            .declared
            .qualifiers
            .inside(&declared.qualifiers, |tag| between_files(tag) == Agree::IfBoth);
        self.link.uniforms.insert(symbol, old);
        Ok(())
    }

    /// Notes which uniforms the file that ends has used.
    pub fn note_used_uniforms(&mut self) {
        let mut uniforms = std::mem::take(&mut self.link.uniforms);
        uniforms
            .iter_mut()
            .for_each(|(&name, uniform)| uniform.known |= self.is_used(self.names.global(name)));
        self.link.uniforms = uniforms;
    }

    /// Checks a `uniform` or `buffer` block against its declarations in other files of any stage.
    pub fn block_of_program(&mut self, word: Word, shape: &BlockShape) -> Checked {
        let old = self
            .link
            .blocks
            .entry((word, shape.name.symbol))
            .or_insert_with(|| shape.clone())
            .clone();
        if old.name == shape.name {
            return Ok(());
        }
        // What one stage promises of its own accesses is no matter for another.
        self.agree_on_block(shape, &old, &|tag| {
            if tag.is_memory() { Agree::Never } else { between_files(tag) }
        })
    }

    /// Puts a block in scope: as an earlier file of this stage declared it, or else as `make` does.
    /// That gives the instance, or each member if there is none.
    pub fn block_of_stage(
        &mut self,
        word: Word,
        shape: BlockShape,
        make: impl FnOnce(&mut Self) -> Checked<Vec<Entity>>,
    ) -> Checked {
        let entities = match self.glsl.globals.blocks.get(&(word, shape.name.symbol)).cloned() {
            Some((old, entities)) => {
                self.agree_on_block(&shape, &old, &between_files)?;
                let is_buffer = matches!(word, Word::Uniform | Word::Buffer);
                let [one, other] = [&shape, &old]
                    .map(|of| of.instance.map(|name| (!is_buffer).then_some(name.symbol)));
                if one != other {
                    let message = format!(
                        "the declarations of the block `{}` differ in their instance names",
                        &self.unit[shape.name]
                    );
                    return Err(self.clash(shape.name.span, old.name.span, message));
                }
                entities
            }
            None => make(self)?,
        };
        let members =
            self.types.fields(shape.whole.ty).into_iter().flat_map(|of| of.fields.clone());
        let names: Vec<_> = shape
            .instance
            .map_or_else(|| members.map(|field| field.name).collect(), |name| vec![name]);
        names
            .into_iter()
            .zip(&entities)
            .for_each(|(name, entity)| self.bind(name, Ok(entity.clone())));
        self.glsl.globals.blocks.insert((word, shape.name.symbol), (shape, entities));
        Ok(())
    }
}
