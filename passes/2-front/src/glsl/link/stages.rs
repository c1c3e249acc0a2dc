//! Joining a stage's inputs to the outputs of the stage before it.

use super::agreement::{Agree, BlockShape};
use crate::glsl::built_in::PerVertex;
use crate::internal::*;

/// What a stage offers to the next.
#[derive(Default)]
pub struct Outputs {
    /// Each with its location if it names one, and with the type that it has for one vertex.
    by_key: FxHashMap<Name, Field>,
    /// The key at each first location and component.
    by_location: FxHashMap<(u32, u32), Name>,
    blocks: FxHashMap<Symbol, BlockShape>,
    pub per_vertex: Option<PerVertex>,
}

fn position(qualifiers: &Qualifiers) -> Option<(u32, u32)> {
    Some((qualifiers.get(Tag::Location)?, qualifiers.get(Tag::Component).unwrap_or(0)))
}

impl Checker<'_> {
    /// How an input agrees with its output. Later versions let the input decide more.
    fn between_stages(&self) -> impl Fn(Tag) -> Agree + use<> {
        let version = self.link.version;
        move |tag| {
            let is_strict = match tag {
                Tag::Word(Word::Patch) => true,
                Tag::Word(Word::Invariant) => !version.at_least(420, 300),
                Tag::Word(Word::Sample) => !version.at_least(430, 310),
                Tag::Word(Word::Flat | Word::NoPerspective) => !version.at_least(440, 310),
                _ => false,
            };
            if is_strict { Agree::Always } else { Agree::Never }
        }
    }

    /// Offers an output to the next stage.
    pub fn offer(&mut self, key: &str, output: &Field) {
        if self.link.next.is_some() {
            let outputs = &mut self.glsl.outputs;
            outputs
                .by_location
                .extend(position(&output.qualifiers).map(|position| (position, key.into())));
            outputs.by_key.insert(key.into(), output.clone());
        }
    }

    /// The output of the stage before that is called `key`.
    pub fn offered(&self, key: &str) -> Option<&Field> {
        self.link.previous.as_ref()?.1.by_key.get(key)
    }

    /// Gives an input the location of its output, and says whether it is connected. One that has
    /// no output is an error if the name `user` is used.
    pub fn feed(&mut self, key: &str, user: ast::Name, input: &mut Field) -> bool {
        let Some((stage, outputs)) = &self.link.previous else { return true };
        let at = position(&input.qualifiers);
        // A block that both stages have is compared as a whole.
        let block = key.split_once(['.', '[']).and_then(|(block, _)| self.unit.symbols.get(block));
        let is_compared = block.is_some_and(|block| outputs.blocks.contains_key(&block));
        // An output that names no location gets the one that its input names.
        let is_open =
            outputs.by_key.get(key).is_some_and(|output| !output.qualifiers.has(Tag::Location));
        let placed = at.and_then(|at| outputs.by_location.get(&at));
        let wanted = at.filter(|&(_, component)| placed.is_none() && is_open && component == 0);
        let found =
            if at.is_none() || wanted.is_some() { Some(key) } else { placed.map(|key| &**key) };
        let Some(output) = found.and_then(|key| outputs.by_key.get(key)).cloned() else {
            let missing = at.map_or(format!("called `{key}`"), |(location, _)| {
                format!("at location {location}")
            });
            let message = format!(
                "`{}` is used, and the {stage} shader has no output {missing}",
                &self.unit[input.name]
            );
            self.glsl.forbidden.push((user.symbol, Diagnostic::error(input.name.span, message)));
            return false;
        };
        // The input is declared all the same, so that its uses are checked.
        if !is_compared {
            let _ = self.agree(input, &output, false, &self.between_stages());
        }
        if let Some((location, _)) = wanted {
            input.qualifiers.remove(Tag::Location);
            input.qualifiers.remove(Tag::Component);
            input.qualifiers.set(Tag::Wanted, location, input.name.span, None);
        } else if at.is_none() {
            input.qualifiers = input
                .qualifiers
                .inside(&output.qualifiers, |tag| matches!(tag, Tag::Location | Tag::Component));
            input.qualifiers.set(Tag::Assigned, 0, input.name.span, None);
        }
        true
    }

    /// Offers an `out` block to the next stage, or checks an `in` block against the one before.
    pub fn block_between_stages(&mut self, direction: Direction, shape: &BlockShape) {
        if direction == Direction::Out {
            self.glsl.outputs.blocks.insert(shape.name.symbol, shape.clone());
            return;
        }
        let output = self
            .link
            .previous
            .as_ref()
            .and_then(|(_, outputs)| outputs.blocks.get(&shape.name.symbol));
        if let Some(output) = output.cloned() {
            // As in `feed`, the block is declared all the same.
            let _ = self.agree_on_block(shape, &output, &self.between_stages());
        }
    }

    /// In ES 1.00 a built-in input is only invariant if the output that it comes from is.
    pub fn allow_invariant_input(&mut self, name: ast::Name) -> Checked {
        let source = match self.text(name.symbol) {
            _ if !self.is_es() => return Ok(()),
            "gl_FragCoord" => "gl_Position",
            "gl_PointCoord" => "gl_PointSize",
            "gl_FrontFacing" => {
                return fail!(self, name.span, "`gl_FrontFacing` cannot be `invariant`");
            }
            _ => return Ok(()),
        };
        let is_invariant = self
            .unit
            .symbols
            .get(source)
            .is_some_and(|source| self.link.invariant.contains(&(Stage::Vertex, source)));
        require!(
            self,
            is_invariant || self.link.previous.is_none(),
            name.span,
            "`{}` can only be `invariant` if `{source}` is",
            &self.unit[name]
        );
        Ok(())
    }
}
