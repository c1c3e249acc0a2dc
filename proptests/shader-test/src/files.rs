//! Finding the files to run.

use std::path::PathBuf;

/// The files among `paths`, and the `.shader_test` files anywhere under the folders among them,
/// in the order of their names.
pub fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, walkdir::Error> {
    let mut files = Vec::new();
    for path in paths {
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            let is_test = entry.path().extension().is_some_and(|end| end == "shader_test");
            if !entry.file_type().is_dir() && (is_test || entry.depth() == 0) {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}
