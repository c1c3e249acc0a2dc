//! The prover against the interpreter. A mutant of a program that the interpreter tells from it is never proved.
//!
//! `MUTANTS` in the environment asks for more.

use nanopass::{Ir, Program, Span, text};
use nanoshade_generate::{Config, Random, modern_sketch, sketch, tree_from_seed};
use nanoshade_ir::irs::{NoStructs, Offsets, Source};
use nanoshade_pipelines::Extras;
use nanoshade_properties::{Examiner, Pair, Sample};
use nanoshade_prove::{Prover, Tally, Verdict};
use proptest::strategy::ValueTree;
use std::time::Duration;

const SWAPS: [&[&str]; 7] = [
    &["add", "sub", "mul", "div", "min", "max"],
    &["lt", "le", "gt", "ge", "eq", "ne"],
    &["and", "or", "xor", "shl", "shr"],
    &["break", "continue"],
    &["0", "1", "2", "3"],
    &["0u", "1u", "2u", "4u"],
    &["true", "false"],
];

/// Drops a line, swaps two, or changes a word or an operand of one.
fn mutate(text: &str, random: &mut Random) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = random.among((1..lines.len()).filter(|&at| lines[at].starts_with("  ")))?;
    let words: Vec<_> = lines[at].split_inclusive([' ', ',', '[', ']']).collect();
    let bare = |word: &'_ str| word.trim_end_matches([' ', ',', '[', ']']).to_owned();
    let changed = |position: usize, new: &str| {
        words[..position].concat()
            + &words[position].replacen(&bare(words[position]), new, 1)
            + &words[position + 1..].concat()
    };
    match random.below(4) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at - 1, at),
        2 => {
            let swappable = |position: usize| {
                Some((position, *SWAPS.iter().find(|all| all.contains(&&*bare(words[position])))?))
            };
            let (position, all) = random.among((0..words.len()).filter_map(swappable))?;
            lines[at] = changed(position, random.pick(all));
        }
        _ => {
            let (position, number) = random.among((0..words.len()).filter_map(|position| {
                Some((position, bare(words[position]).strip_prefix('%')?.parse::<u32>().ok()?))
            }))?;
            lines[at] =
                changed(position, &format!("%{}", number.saturating_sub(random.between(1, 6))));
        }
    }
    Some(lines.join("\n") + "\n").filter(|mutant| mutant != text)
}

fn try_seed(prover: &Prover, seed: u64) -> Option<Verdict> {
    let (mut random, ir) =
        (Random(seed), [Source::INFO, NoStructs::INFO, Offsets::INFO][seed as usize % 3]);
    let sample = match seed % 4 {
        0 => Sample::all_of(
            &tree_from_seed(&Config { size: 4, ..Config::default() }, seed).current(),
            seed,
        )
        .remove(0),
        1 => Sample::of_sketch(modern_sketch(seed), seed),
        _ => Sample::of_sketch(sketch(seed), seed),
    };
    let before = Examiner::new([])
        .after(Extras::default().approaches(ir))
        .approach(&*sample.as_written().unwrap())?;
    let old = text::print(&*before);
    let after: Box<dyn Program> =
        (0..30).find_map(|_| ir.parse(&mutate(&old, &mut random)?, Span(1)).ok())?;
    let (verdict, pair) = (
        prover.compare(&*before, &*after),
        Pair { source: &*before, before: &*before, after: &*after, culprit: "the mutant" },
    );
    match &verdict {
        Verdict::Proved => assert_eq!(
            pair.search(),
            None,
            "seed {seed} is wrongly proved:\n{old}\n{}",
            text::print(&*after)
        ),
        Verdict::Refuted(found) => assert!(
            pair.static_failure().is_some() || pair.replay(&found.case).is_some(),
            "seed {seed} does not replay"
        ),
        Verdict::Bounded(_) | Verdict::Unknown(_) => {}
    }
    Some(verdict)
}

#[test]
fn no_mutant_that_the_interpreter_catches_is_proved() {
    let (mut prover, count) = (
        Prover::new().unwrap(),
        std::env::var("MUTANTS").map_or(240, |count| count.parse().unwrap()),
    );
    prover.time = Duration::from_millis(500);
    let share = |first: u64| {
        (first..count).step_by(2).filter_map(|seed| try_seed(&prover, seed)).collect::<Vec<_>>()
    };
    let mut tally = Tally::default();
    std::thread::scope(|scope| {
        [0, 1].map(|first| scope.spawn(move || share(first))).map(|worker| worker.join().unwrap())
    })
    .iter()
    .flatten()
    .for_each(|verdict| tally.add(verdict));
    println!("{tally}");
    assert!(tally.proved > count / 8 && tally.refuted > count / 8, "{tally}");
}
