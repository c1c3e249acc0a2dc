//! Tables, and the letters of components.

/// The lines of a table, whose first column is aligned left.
pub fn table<const N: usize>(
    titles: [&str; N],
    widths: [usize; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Vec<String> {
    let line = |cells: [String; N]| {
        let cell = |(at, cell): (usize, &String)| {
            if at == 0 {
                format!("{cell:<0$}", widths[at])
            } else {
                format!(" {cell:>0$}", widths[at])
            }
        };
        cells.iter().enumerate().map(cell).collect()
    };
    [titles.map(String::from), widths.map(|width| "-".repeat(width))]
        .into_iter()
        .chain(rows)
        .map(line)
        .collect()
}

/// The letters of a mask's components.
pub fn letters(mask: u8) -> String {
    (0..4).filter(|lane| mask >> lane & 1 == 1).map(letter).collect()
}

/// The letter of a component.
pub fn letter(lane: u8) -> char {
    b"xyzw"[usize::from(lane)].into()
}
