//! The English words of opinion that factmill starts with.

use OpinionUse::{Act, Attitude, Deed, Epithet, Partisan, Quality, Reaction};

/// The grammar that a word comes with. A is the holder, and B the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpinionUse {
    /// "A *praised* B"
    Act,
    /// "A's *admiration* for B", "A is *proud of* B"
    Attitude,
    /// "B *impressed* A"
    Reaction,
    /// "A is a *fan* of B"
    Partisan,
    /// "B is a *genius*"
    Epithet,
    /// "B is *brilliant*"
    Quality,
    /// "B *lied*"
    Deed,
    /// A user's word, which may be a verb or describe B.
    Unknown,
}

impl OpinionUse {
    /// Whether it tells what the target is like, and leaves the holder out.
    pub fn judges(self) -> bool {
        matches!(self, Self::Epithet | Self::Quality | Self::Deed | Self::Unknown)
    }
}

/// Entries have commas between them, and a `~` stands for all forms of a word. A word that often
/// has another sense has a low score.
pub const SEEDS: &[(OpinionUse, f32, &str)] = &[
    (
        Act,
        -0.9,
        "~condemn, ~denounce, ~hate, ~despise, ~loathe, ~detest, ~abhor, ~excoriate, ~lambast, \
         ~lambaste, ~castigate, ~vilify, ~revile, ~savage, ~deplore",
    ),
    (
        Act,
        -0.7,
        "~criticise, ~criticize, ~accuse, ~blame, ~oppose, ~slam, ~blast, ~assail, ~rebuke, ~mock, \
         ~ridicule, ~deride, ~decry, ~chide, ~scold, ~berate, ~chastise, ~fault, ~disparage, ~insult, \
         ~belittle, ~bash, ~taunt, ~heckle, ~boo, ~jeer, ~censure, ~reprimand, ~admonish, ~dislike, \
         ~distrust, ~mistrust, ~resent, ~scorn, ~disavow, ~repudiate, ~boycott, ~disapprove, ~sue, \
         ~lash out, ~hit out, ~hit back, ~rail against, ~rail at, ~speak out against, \
         ~speak against, ~come out against, ~campaign against, ~vote against, ~turn against, \
         ~object to, ~disagree with, ~take aim at, ~take issue with, ~make fun of, ~poke fun at, \
         ~tear into, ~rip into, ~lay into, ~complain about, ~scoff at, ~sneer at, ~push back",
    ),
    (
        Act,
        -0.6,
        "~attack, ~protest, ~reject, ~rip, ~pan, ~snub, ~shun, ~smear, ~threaten, ~defy, ~rebuff, \
         ~fire back, ~go after, ~call out, ~clash with, ~feud with, ~spar with, ~warn against, \
         ~argue against, ~complain, ~punish, ~sanction, ~shame, ~trash, ~skewer, ~pillory, ~needle",
    ),
    (
        Act,
        -0.45,
        "~question, ~dismiss, ~challenge, ~warn, ~dispute, ~confront, ~resist, ~contradict, \
         ~hammer, ~break with, ~undermine, ~indict, ~charge, ~block, ~rebut",
    ),
    (Act, 0.9, "~adore, ~love, ~revere, ~extol, ~idolise, ~idolize, ~laud, ~rave about, ~admire"),
    (
        Act,
        0.7,
        "~praise, ~recommend, ~endorse, ~support, ~applaud, ~hail, ~commend, ~congratulate, thank, thanked, thanking, ~compliment, \
         ~salute, championed, ~approve of, ~side with, ~stand by, ~stand up for, ~stick up for, \
         ~vouch for, ~root for, ~vote for, ~campaign for, ~rally behind, ~pay tribute to, backed, backs",
    ),
    (
        Act,
        0.6,
        "~defend, ~welcome, ~trust, ~respect, ~appreciate, ~cheer, ~tout, ~agree with, likes, liked, thanks, \
         ~sympathise with, ~sympathize with, ~stand with, backing, to back, will back, would back",
    ),
    (
        Act,
        0.45,
        "~favour, ~favor, ~embrace, ~credit, honoured, honored, ~celebrate, ~prefer, \
         advocated, i like, we like, not like, not back",
    ),
    (
        Attitude,
        -0.7,
        "criticism, criticisms, condemnation, opposition, wrath, hatred, contempt, disdain, disapproval, \
         hostility, accusations against, lawsuit against, complaint against, complaints against, \
         tirade, backlash, denunciation, critical of, hostile to, hostile towards, hostile toward, \
         angry with, angry at, furious with, furious at, unhappy with, dismissive of, scathing, \
         under fire, under attack, fed up with, contemptuous of, jab at, jabs at, swipe at, dig at",
    ),
    (
        Attitude,
        -0.55,
        "sceptical of, skeptical of, wary of, suspicious of, at odds with, anger at, objections to, \
         frustration with, displeasure, outrage, sanctions against, sanctions on, case against",
    ),
    (
        Attitude,
        0.7,
        "endorsement, admiration, gratitude, tribute to, supportive of, proud of, grateful to, \
         fond of, loyal to, loyalty to, solidarity with, sympathetic to, happy with, in favour of, \
         in favor of, confidence in, kind words, congratulations, plaudits",
    ),
    (
        Attitude,
        0.55,
        "approval of, sympathy for, affection for, enthusiasm for, faith in, happy for",
    ),
    (
        Reaction,
        -0.7,
        "~anger, ~outrage, ~infuriate, ~enrage, ~disgust, ~appal, ~appall, ~disappoint, ~annoy, \
         ~irritate, ~offend, ~dismay, ~irk",
    ),
    (Reaction, 0.7, "~impress, ~delight, pleased, pleases, ~thrill"),
    (Partisan, -0.7, "critic, critics, opponent, opponents, detractor, detractors, foe, anti -"),
    (Partisan, -0.5, "enemy, adversary"),
    (
        Partisan,
        0.7,
        "supporter, supporters, backer, backers, admirer, fan, defender of, loyalist, pro -",
    ),
    (Partisan, 0.55, "ally, proponent"),
    (
        Epithet,
        -0.8,
        "fraud, liar, crook, idiot, fool, moron, coward, \
         hypocrite, bigot, tyrant, thug, traitor, disgrace, disaster, catastrophe, scam, sham, \
         charlatan, con man, con artist, clown, buffoon, loser, bully, demagogue, embarrassment, \
         travesty, fiasco, nightmare, garbage, rubbish, lunatic, maniac, scoundrel, swindler, cheat, \
         fraudster, scammer, scumbag, jerk, creep, rogue, villain, imbecile, dunce, quack, hack, phoney",
    ),
    (
        Epithet,
        -0.6,
        "failure, mess, joke, mistake, menace, threat, danger, disappointment, flop, bore, nonsense, \
         waste, puppet, monster",
    ),
    (
        Epithet,
        0.8,
        "genius, hero, masterpiece, gem, triumph, inspiration, visionary, role model, blessing, \
         marvel, treasure, joy, pleasure",
    ),
    (
        Quality,
        -0.9,
        "awful, terrible, horrible, dreadful, appalling, atrocious, abysmal, disgusting, despicable, \
         disgraceful, vile, evil, worst, pathetic, worthless, hideous, unbearable, horrendous, repugnant",
    ),
    (
        Quality,
        -0.7,
        "bad, corrupt, crooked, dishonest, incompetent, stupid, dumb, idiotic, foolish, reckless, \
         shameful, outrageous, ridiculous, absurd, cruel, nasty, greedy, arrogant, racist, sexist, \
         unfit, unqualified, untrustworthy, irresponsible, unacceptable, hypocritical, cowardly, \
         useless, lousy, boring, dull, tedious, ugly, mediocre, overrated, pretentious, disappointing, \
         annoying, inept, clueless, fraudulent, shoddy, sloppy, rude, selfish, ignorant, immoral, \
         unethical, deceitful, misguided, pointless, silly, lame, bland, tiresome, clumsy, phony, \
         disastrous, unfair, unfunny, irritating, incoherent, forgettable, unpleasant, stale, trite",
    ),
    (
        Quality,
        -0.5,
        "wrong, poor, weak, dangerous, worse, crazy, \
         offensive, inferior, unfortunate, sad, shallow, predictable, confusing, awkward, \
         divisive, fake, harmful, uneven",
    ),
    (
        Quality,
        -0.6,
        "lazy, naive, flawed, misleading, unreliable, unhelpful, biased, hopeless, inappropriate, \
         contrived, unconvincing, overpriced",
    ),
    (
        Quality,
        0.9,
        "excellent, brilliant, wonderful, superb, magnificent, fantastic, terrific, amazing, awesome, \
         marvellous, marvelous, splendid, phenomenal, exquisite, breathtaking, masterful, stunning",
    ),
    (
        Quality,
        0.7,
        "good, great, honest, brave, courageous, wise, talented, admirable, trustworthy, impressive, \
         beautiful, lovely, delightful, charming, clever, generous, decent, nice, outstanding, \
         remarkable, inspiring, enjoyable, entertaining, witty, gorgeous, heroic, honourable, \
         honorable, principled, thoughtful, fascinating, engaging, refreshing, compelling, gifted, \
         extraordinary, incredible, competent, satisfying, riveting, hilarious, heartfelt, elegant",
    ),
    (
        Quality,
        0.5,
        "best, better, fine, fun, perfect, superior, fortunate, \
         interesting, pleasant, worthy, worthwhile, memorable, touching",
    ),
    (Quality, 0.6, "smart, funny, reliable, helpful, intelligent, sincere, amusing"),
    (Deed, -0.7, "lied, ~cheat, ~betray, ~deceive, ~bungle, ~botch, sucks, stinks, misled"),
    (Deed, -0.45, "~fail, ~ruin, ~violate, ~abuse, ~exploit, ~steal, ~ignore, ~mishandle"),
    (Deed, 0.6, "~excel, shines"),
];

/// What each does to the strength of the word after it.
pub const DEGREES: &[(f32, &str)] = &[
    (
        1.5,
        "extremely utterly absolutely totally completely incredibly utter complete total absolute",
    ),
    (
        1.3,
        "very really truly so deeply highly strongly harshly sharply fiercely bitterly warmly fully \
         heavily thoroughly firmly wholeheartedly vehemently strong harsh sharp fierce staunch ardent \
         huge full",
    ),
    (0.6, "slightly somewhat mildly fairly rather partly cautiously gently mild lukewarm bit"),
];

/// They negate an attitude, and are no cues for facts: "withdrew her support".
pub const SHIFTERS: &str = "~withdraw ~withhold ~lack ~lose ~stop ~cease ~rescind ~revoke";

/// Those of the seeds, and some that name a feeling or a trait and so judge no one by themselves.
pub fn subjective_nouns() -> impl Iterator<Item = (&'static str, f32)> {
    const FEELINGS: [(f32, &str); 2] = [
        (-0.5, "fear, anger, despair, shame, grief, cruelty, stupidity, greed, arrogance, misery"),
        (0.5, "hope, delight, happiness, passion, courage, honesty, wisdom, beauty, charm, grace"),
    ];
    let seeds = SEEDS
        .iter()
        .filter(|&&(usage, ..)| matches!(usage, Epithet | Attitude))
        .map(|&(_, score, words)| (score, words));
    seeds.chain(FEELINGS).flat_map(|(score, all)| all.split(", ").map(move |word| (word, score)))
}

pub const PASS_NEGATION_ON: &[&str] = &[
    "longer", "ready", "going", "willing", "prepared", "able", "want", "plan", "intend", "seem",
    "think", "believe",
];

/// Those of Turney and Littman (2003).
pub const POSITIVE_SEEDS: [&str; 7] =
    ["good", "nice", "excellent", "positive", "fortunate", "correct", "superior"];
pub const NEGATIVE_SEEDS: [&str; 7] =
    ["bad", "nasty", "poor", "negative", "unfortunate", "wrong", "inferior"];

pub const DEGREE_WORDS: &[&str] = &[
    "very",
    "so",
    "too",
    "quite",
    "rather",
    "extremely",
    "more",
    "most",
    "less",
    "fairly",
    "pretty",
    "highly",
    "somewhat",
    "truly",
    "really",
    "how",
];

pub const CONTRASTS: &[&str] = &["but", "yet", "although", "though", "however", "despite", "while"];
pub const FILLERS: &[&str] = &[
    "very",
    "so",
    "too",
    "more",
    "most",
    "less",
    "quite",
    "often",
    "also",
    "rather",
    "even",
    "a",
    "an",
    "sometimes",
    "still",
];
/// An ending, and what the plainer form has in its place.
pub const ENDINGS: &[(&str, &str)] = &[
    ("ly", ""),
    ("ily", "y"),
    ("bly", "ble"),
    ("ally", ""),
    ("ness", ""),
    ("iness", "y"),
    ("s", ""),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ful", ""),
    ("nce", "nt"),
    ("ity", ""),
    ("ity", "e"),
    ("er", ""),
    ("est", ""),
];
pub const NEGATIVE_PREFIXES: &[&str] = &["un", "in", "im", "ir", "dis"];
