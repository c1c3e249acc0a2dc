use crate::dependencies::{makers, on_demand, reordered};
use crate::internal::*;
use nanopass::Step;
use std::collections::BTreeMap;

/// Takes the samples of a `ps_2_0` shader in a few batches.
///
/// ```text
/// for each of 9 taps: t = uv + offset;  c = tex2D(s, t);  sum += c;
///     =>    3 coordinates;  3 samples;  3 sums;  3 coordinates;  ...
/// ```
///
/// The profile allows three levels of dependent reads, and a sample depends on whatever its
/// registers held before. Batches are as small as that allows, since each sample takes a register.
pub fn batch_samples() -> Step<Sm3Legal, Sm3Legal> {
    Step::new("batch_samples", |module: Module<Sm3Legal>| {
        let body = module.function(module.entry()).body;
        let Some(order) = order(&module, body) else {
            return Ok(module);
        };
        reordered(module, vec![(body, order)])
    })
}

const LEVELS: usize = 3;

/// A new order for a block, if it has enough samples to need one.
fn order(p: &dyn Program, body: Block) -> Option<Vec<Inst>> {
    let insts = &p.block(body).insts;
    let batches = batches(p, insts);
    if batches.iter().flatten().count() <= LEVELS
        || insts.iter().any(|&inst| !p.blocks_of(inst).is_empty())
    {
        return None;
    }
    // For each instruction, the last batch that it depends on.
    let (mut after, mut users) = (vec![None; p.inst_count()], vec![Vec::new(); batches.len()]);
    for (number, batch) in batches.iter().enumerate() {
        batch.iter().for_each(|sample| after[sample.index()] = Some(number));
    }
    for &inst in insts.iter().filter(|&&inst| !p.op(inst).effects().is_observable()) {
        let latest = makers(p, inst).iter().map(|maker| after[maker.index()]).max().flatten();
        after[inst.index()] = after[inst.index()].or(latest);
        after[inst.index()].into_iter().for_each(|batch| users[batch].push(inst));
    }
    let mut wanted = Vec::new();
    for (batch, users) in batches.iter().zip(users) {
        wanted.extend(batch.iter().flat_map(|&sample| makers(p, sample)));
        wanted.extend(batch.iter().copied().chain(users));
    }
    Some(on_demand(p, insts, &wanted))
}

/// The samples in batches, none of which needs a result of its own or of a later one.
fn batches(p: &dyn Program, insts: &[Inst]) -> Vec<Vec<Inst>> {
    let (mut depths, mut levels) = (vec![0; p.inst_count()], BTreeMap::<_, Vec<_>>::new());
    for &inst in insts {
        let mut depth =
            makers(p, inst).iter().map(|maker| depths[maker.index()]).max().unwrap_or(0);
        if let Some(sample) = p.op(inst).to::<Sample>() {
            let lanes = lanes_of(p, sample.coordinate);
            let is_input =
                matches!(lanes[0], Lane::Of(source, _) if p.made_by::<Read>(source).is_some());
            depth += usize::from(!is_input);
            levels.entry(depth).or_default().push(inst);
        }
        depths[inst.index()] = depth;
    }
    // The first samples at inputs find all registers unused, and depend on nothing.
    let allowed = LEVELS + usize::from(levels.contains_key(&0));
    let count =
        |size: usize| levels.values().map(|level| level.len().div_ceil(size)).sum::<usize>();
    let size = (1..=11).find(|&size| count(size) <= allowed).unwrap_or(1);
    levels.values().flat_map(|level| level.chunks(size)).map(Vec::from).collect()
}
