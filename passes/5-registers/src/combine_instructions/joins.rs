//! Works on the lanes of a vector where they are, when bringing them together would cost moves.

use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Origin, Term};
use AluOp as A;

/// The operand that an instruction just hands on, if there is one.
fn passes_on(piece: &Arithmetic) -> Option<&Term> {
    let beside =
        |word| (0..2).find(|&at| piece.operands[at].is_all(word)).map(|at| &piece.operands[1 - at]);
    match &piece.operands[..] {
        [first, ..] if piece.operands.iter().all(|term| term.words().is_some()) => Some(first),
        [_, then, otherwise] if piece.is(A::Movc) => Some(then).filter(|_| then == otherwise),
        _ if piece.is(A::Mul) => beside(1f32.to_bits()),
        _ if piece.is(A::Add) || piece.is(A::Iadd) || piece.is(A::Or) => beside(0),
        _ => None,
    }
}

impl Combiner {
    /// `a.xxx * b.yyy` is `(a.x * b.y).xxx`, which leaves the other lanes free.
    pub(super) fn narrow_repeats(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        (arithmetic.lanes() > 1).then_some(())?;
        let is_same = |one: u32, other: u32| {
            arithmetic
                .operands
                .iter()
                .all(|term| term.lanes[one as usize] == term.lanes[other as usize])
        };
        let (mut kept, mut spread) = (List::new(), List::new());
        for lane in 0..arithmetic.lanes() as u32 {
            let earlier = kept.iter().position(|&other| is_same(lane, other));
            spread.push(earlier.unwrap_or(kept.len()) as u32);
            kept.extend(earlier.is_none().then_some(lane));
        }
        let narrow =
            (kept.len() < spread.len()).then(|| (*arithmetic).swizzled(b.program(), &kept))?;
        Some(self.make(b, narrow).swizzled(&spread))
    }

    /// About how many moves it takes to bring some lanes together. A temporary needs none if there is room beside
    /// it, or if so little reads it that its other lanes are likely to be dead.
    fn moves(&self, p: &dyn Program, parts: &[Term]) -> usize {
        let (mut seen, mut room, mut moves) = (Vec::new(), 4u8, 0);
        for part in parts.iter().filter(|part| part.origin != Origin::Undefined) {
            if !seen.contains(&&part.origin) {
                seen.push(&part.origin);
                let taken = |value| if self.readers(part).all <= 2 { 0 } else { p.lanes(value) };
                let lanes = part.value().filter(|_| part.is_temporary(p)).map(taken);
                match lanes.and_then(|lanes| room.checked_sub(lanes)) {
                    Some(left) => room = left,
                    None => moves += 1,
                }
            }
        }
        moves
    }

    /// What stands for a `Join`: the one place that has all its lanes, an equal `Join`, or else itself.
    pub(super) fn same_join(&mut self, b: &mut Code, inst: Inst, join: Value) -> Term {
        let (own, scope) = (Term::of(b.program(), join), self.scope());
        let parts = own.parts(b.program()).filter(|_| own.value() == Some(join));
        let earlier = parts
            .as_ref()
            .and_then(|parts| self.joins.get(parts))
            .filter(|earlier| self.is_open(earlier.1));
        let earlier = earlier
            .map(|earlier| Term::of(b.program(), earlier.0))
            .filter(|earlier| earlier.is_bool == own.is_bool);
        let same = earlier.unwrap_or(own);
        if same.value() == Some(join) {
            self.joins.extend(parts.map(|parts| (parts, (join, scope))));
            b.put(inst);
        } else {
            self.inherit(join, &same, usize::MAX);
        }
        same
    }

    /// `float4(a, 1) * b` is `float4(a * b.xyz, b.w)`. It is done unless it takes more instructions.
    pub(super) fn split_joins(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        let p = b.program();
        let is_join = |term: &Term| term.made_by::<Join>(p).is_some();
        if arithmetic.lanes() == 1 || !arithmetic.operands.iter().any(is_join) {
            return None;
        }
        // The lanes whose operands have the same origins stay in one instruction.
        let mut pieces = Vec::<(Vec<Origin>, bool, List<u32>)>::new();
        for lane in 0..arithmetic.lanes() as u32 {
            let alone = (*arithmetic).swizzled(p, &[lane]);
            let is_idle = passes_on(&alone).is_some();
            let origins: Vec<_> = alone.operands.into_iter().map(|term| term.origin).collect();
            match pieces.iter_mut().find(|piece| piece.0 == origins && piece.1 == is_idle) {
                Some(piece) => piece.2.push(lane),
                None => pieces.push((origins, is_idle, List::from_slice(&[lane]))),
            }
        }
        let pieces: Vec<_> = pieces
            .into_iter()
            .map(|(.., lanes)| ((*arithmetic).swizzled(p, &lanes), lanes))
            .collect();
        let clamps = |term: &Term| {
            self.readers(term).all <= 1
                && self.maker(p, term).is_some_and(|made| super::saturates(made.code))
        };
        let costs = |piece: &Arithmetic| match passes_on(piece) {
            Some(term) => !term.is_temporary(p),
            None => !(piece.is(A::Mov) && clamps(&piece.operands[0])),
        };
        let after = pieces.iter().filter(|piece| costs(&piece.0)).count();
        let own = arithmetic.operands.iter().filter(|term| self.readers(term).all <= 1);
        let moves: usize = own.filter_map(|term| Some(self.moves(p, &term.parts(p)?))).sum();
        if pieces.len() == 1 || after > 1 + moves {
            return None;
        }
        let mut lanes = Vec::new();
        for (piece, own) in pieces {
            let made = self.make(b, piece);
            let made = self.as_result(b, made, arithmetic.scalar);
            lanes.extend((0..).zip(own).map(|(at, lane)| (lane, made.swizzled(&[at]))));
        }
        lanes.sort_by_key(|lane| lane.0);
        Some(Term::joined(b, &lanes.into_iter().map(|lane| lane.1).collect::<Vec<_>>()))
    }
}
