//! A lexicon reads the same however it was saved.

use proptest::prelude::*;

use super::Scores;
use super::file::{read_lexicons, write_lexicon};
use crate::util::testing::{seeded, temporary_file};

fn read(name: &str, content: &[u8]) -> Result<Scores, String> {
    let (_folder, path) = temporary_file(name, content);
    read_lexicons(&[path]).map_err(|error| error.to_string())
}

#[test]
fn a_lexicon_reads_alike_however_it_is_saved() {
    let wanted = Scores::from([("fine".into(), 0.5), ("let down".into(), -1.0)]);
    for content in [
        "word\tscore\nfine\t0.5\nlet down\t-1\n",
        "My words\r\n\r\nScore;Word;Note\r\n0,5;FINE;x\r\n;;\r\n-1;\"let down\";\r\n",
        "\u{feff}fine,0.5\nlet down,-1",
        "fine\t1.0\t0.6\t[1, 1]\nfine\t3.0\t0.4\t[3, 3]\nlet down\t-4\t0\t[-4, -4]\n",
    ] {
        assert_eq!(read("words", content.as_bytes()), Ok(wanted.clone()), "{content}");
    }
    assert_eq!(read("v", b";)\t2\t1\t[2]\n").unwrap()[";)"], 1.0);
    let listed = read("a", b";;;;\r\n; Opinion Lexicon: Negative\r\n; not positive, but negative\r\n\r\n2-faced\r\nna\xefve\r\n").unwrap();
    assert_eq!((listed.len(), listed["2-faced"]), (2, -0.6));
    assert_eq!(read("positive-words.txt", b"snug\n").unwrap()["snug"], 0.6);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn what_is_written_reads_back_and_no_damage_panics(
        entries in prop::collection::btree_map("[a-zé]{1,6}(-[a-z]{2})?", -1000..=1000, 1..20),
        (place, byte) in any::<(prop::sample::Index, u8)>(),
    ) {
        let entries: Vec<(String, f32)> = entries.into_iter().map(|(word, thousandths)| (word, (f64::from(thousandths) / 1000.0) as f32)).collect();
        let mut bytes = Vec::new();
        write_lexicon(&entries, &mut bytes).unwrap();
        prop_assert_eq!(read("words", &bytes), Ok(Scores::from_iter(entries)));
        *place.get_mut(&mut bytes) = byte;
        prop_assert!(read("words", &bytes).unwrap_or_default().values().all(|score| score.abs() <= 1.0));
    }
}
