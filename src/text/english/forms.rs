//! The forms of English words.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Each verb with the forms that no ending gives.
pub(super) const IRREGULAR_VERBS: &str = "\
    be am is are was were been being, have has had, do does did done, go goes went gone, \
    bear bore born borne, beat beaten, become became, begin began begun, break broke broken, \
    bring brought, build built, buy bought, catch caught, choose chose chosen, come came, \
    deal dealt, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, \
    fall fell fallen, feel felt, fight fought, find found, flee fled, fly flew flown, \
    forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, \
    get got gotten, give gave given, grow grew grown, hear heard, hide hid hidden, hold held, \
    keep kept, know knew known, lay laid, lead led, leave left, lend lent, lose lost, make made, \
    mean meant, meet met, oversee oversaw overseen, pay paid, rise rose risen, run ran, \
    say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, \
    sing sang sung, sit sat, speak spoke spoken, spend spent, stand stood, steal stole stolen, \
    strike struck, take took taken, teach taught, tell told, think thought, \
    throw threw thrown, understand understood, wear wore worn, win won, \
    withdraw withdrew withdrawn, write wrote written";

/// Singular and plural, where the endings would mislead.
const IRREGULAR_NOUNS: &str = "\
    person people, child children, foot feet, tooth teeth, mouse mice, wife wives, life lives, \
    knife knives, wolf wolves, leaf leaves, half halves, shelf shelves, hero heroes, \
    potato potatoes, tomato tomatoes, volcano volcanoes, movie movies, cookie cookies, \
    species species, rabies rabies, diabetes diabetes, series series, virus viruses, campus campuses, genus genera, bus buses, \
    gas gases, crisis crises, analysis analyses, criterion criteria, phenomenon phenomena, \
    bacterium bacteria, fungus fungi, alumnus alumni, niche niches, monarch monarchs";

static SINGULARS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let nouns = IRREGULAR_NOUNS.split(", ").filter_map(|both| both.split_once(' '));
    nouns.map(|(one, many)| (many, one)).collect()
});

/// A word in lower case with all its forms, and a few that no one writes.
pub fn forms(base: &str) -> Vec<String> {
    let mut all = vec![base.to_owned()];
    for listed in IRREGULAR_VERBS.split(", ").chain(IRREGULAR_NOUNS.split(", ")) {
        let mut listed = listed.split(' ');
        if listed.next() == Some(base) {
            all.extend(listed.map(String::from));
        }
    }
    // Their endings would give other words, such as "bed".
    if matches!(base, "be" | "have") {
        return [all, vec!["having".into(); usize::from(base == "have")]].concat();
    }
    let is_vowel = |c: char| "aeiou".contains(c);
    let mut letters = base.chars().rev();
    let [last, before, earlier] = [(); 3].map(|()| letters.next().unwrap_or(' '));
    let cut = base.strip_suffix(last).unwrap_or(base);
    let mut add = |stem: &str, endings: &[&str]| {
        all.extend(endings.iter().map(|ending| format!("{stem}{ending}")));
    };
    match last {
        'y' if !is_vowel(before) => add(cut, &["ies", "ied", "ying"]),
        'e' if before == 'i' => add(&cut[..cut.len() - 1], &["ies", "ied", "ying"]),
        'e' if before == 'e' => add(base, &["s", "d", "ing"]),
        'e' => add(cut, &["es", "ed", "ing"]),
        's' | 'x' | 'z' | 'h' | 'o' => add(base, &["s", "es", "ed", "ing"]),
        // One syllable always doubles its last letter: "stared" is no form of "star".
        _ if is_vowel(before) && !is_vowel(earlier) && !"aiuwy".contains(last) => {
            add(base, &["s"]);
            add(&format!("{base}{last}"), &["ed", "ing"]);
            if base.matches(is_vowel).count() > 1 {
                add(base, &["ed", "ing"]);
            }
        }
        _ => add(base, &["s", "ed", "ing"]),
    }
    all.extend(base.strip_suffix("man").map(|start| format!("{start}men")));
    all
}

/// The singular of a noun in lower case, if it looks like a plural.
pub fn singular(noun: &str) -> Option<String> {
    if let Some(&one) = SINGULARS.get(noun) {
        return Some(one.into());
    }
    let ends = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    if noun.len() < 3 || ends(&["ss", "us", "is", "ics", "imen", "omen"]) && !ends(&["women"]) {
        None
    } else if let Some(start) = noun.strip_suffix("men") {
        Some(format!("{start}man"))
    } else if let Some(start) = noun.strip_suffix("ies").filter(|start| start.len() > 1) {
        Some(format!("{start}y"))
    } else if ends(&["sses", "xes", "ches", "shes"]) {
        noun.strip_suffix("es").map(String::from)
    } else {
        noun.strip_suffix('s').map(String::from)
    }
}

pub fn is_plural(word: &str) -> bool {
    singular(&word.to_lowercase()).is_some()
}

/// The plural of a noun in lower case.
pub fn plural(noun: &str) -> String {
    const NOT_MEN: [&str; 3] = ["human", "shaman", "talisman"];

    let mut irregular = IRREGULAR_NOUNS.split(", ").filter_map(|both| both.split_once(' '));
    if let Some((_, many)) = irregular.find(|&(one, _)| one == noun) {
        many.into()
    } else if let Some(start) = noun.strip_suffix("man")
        && !NOT_MEN.contains(&noun)
    {
        format!("{start}men")
    } else if let Some(start) = noun.strip_suffix('y')
        && !start.ends_with(['a', 'e', 'o', 'u'])
    {
        format!("{start}ies")
    } else if ["s", "x", "ch", "sh"].iter().any(|ending| noun.ends_with(ending)) {
        format!("{noun}es")
    } else {
        format!("{noun}s")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_follow_the_spelling_rules() {
        for (base, wanted, unwanted) in [
            ("marry", "marries married marrying", "marryed"),
            ("star", "stars starred starring", "stared"),
            ("write", "writes wrote written writing", "writer"),
            ("die", "dies died dying", "diing"),
            ("found", "founded founding", "find"),
            ("be", "is were being", "bed"),
            ("wife", "wives", "wif"),
        ] {
            let all = forms(base);
            assert!(wanted.split(' ').all(|form| all.contains(&form.into())), "{all:?}");
            assert!(!all.contains(&unwanted.into()));
        }
    }

    #[test]
    fn plurals_lose_their_ending() {
        let found = ["cities", "churches", "women", "movies", "metals", "glass", "specimen"];
        let found = found.map(|noun| singular(noun).unwrap_or_default());
        assert_eq!(found, ["city", "church", "woman", "movie", "metal", "", ""]);
        for noun in ["city", "day", "church", "woman", "human", "child", "monarch", "metal"] {
            assert_eq!(singular(&plural(noun)).as_deref(), Some(noun));
        }
    }
}
