"""The built-in systems, back ends and corpora: name -> (`module:attribute`, summary)."""

SYSTEMS = {
    "copy": ("compsuite.solvers.methods.baselines:Copy", "the source, whatever the budget"),
    "lead": ("compsuite.solvers.methods.baselines:Lead", "the first tokens"),
    "random": ("compsuite.solvers.methods.baselines:Random", "random tokens"),
    "clarke-lapata": (
        "compsuite.solvers.methods.clarke_lapata:ClarkeLapata",
        "ILP over a trigram model, significance and linguistic constraints",
    ),
    "td-lambda": ("compsuite.solvers.methods.td_lambda:TDLambda", "Matsumoto and Saito's TD(λ) search"),
    "td-lambda-exact": (
        "compsuite.solvers.methods.td_lambda_exact:TDLambdaExact",
        "the exact optimum of the same reward",
    ),
    "mcdonald": ("compsuite.solvers.methods.mcdonald:McDonald", "learned scores on the output's bigrams"),
    "thadani": (
        "compsuite.solvers.methods.thadani:Thadani",
        "mcdonald's scores, and those of a tree over the output",
    ),
    "filippova-altun": (
        "compsuite.solvers.methods.filippova_altun:FilippovaAltun",
        "learned pruning of the tree's edges",
    ),
    "oracle-tree": (
        "compsuite.solvers.methods.oracle_tree:OracleTree",
        "the rooted subtree nearest to the reference",
    ),
    "tagger": ("compsuite.neural.lstm.tagger:Tagger", "a three-layer BiLSTM that labels each word"),
    "tagger-ilp": ("compsuite.neural.lstm.tagger_ilp:TaggerILP", "the same tagger, then tree pruning"),
    "bilstm": ("compsuite.neural.lstm.baselines:BiLSTM", "an encoder-decoder over labels"),
    "bilstm-dep": ("compsuite.neural.lstm.baselines:BiLSTMDep", "bilstm, told of each word's parent"),
    "attn": ("compsuite.neural.lstm.baselines:Attn", "an encoder-decoder with ordinary attention"),
    "base": (
        "compsuite.neural.lstm.baselines:Base",
        "an encoder-decoder that reads each word's encoder state",
    ),
    "hisan": ("compsuite.neural.lstm.hisan:HiSAN", "base, with attention over dependency chains"),
    "slahan": ("compsuite.neural.lstm.slahan:SLAHAN", "attention over both ancestors and descendants"),
    "transformer-ilp": (
        "compsuite.neural.pretrained.transformer_ilp:TransformerILP",
        "a fine-tuned encoder scores tokens and bigrams, and a back end decodes",
    ),
    "llmlingua-2": (
        "compsuite.neural.pretrained.llmlingua:LLMLingua2",
        "Microsoft's prompt compressor, as it is",
    ),
    "llm": ("compsuite.neural.llm.system:LLM", "any OpenAI-compatible chat endpoint; give url= and name="),
    "compact": (
        "compsuite.neural.compact.system:Compact",
        "a small bundled network; needs no parser or download",
    ),
}

# The system that states the problems of the corpus of the same name. It compresses no other text.
HARD_SET = {"hard": ("compsuite.solvers.hard:Hard", "the hard set's stored problems, for back ends")}

# Each of these systems loads the model that the other fits, so the two share one training.
FITTED_AS = {"tagger": "tagger-ilp", "td-lambda-exact": "td-lambda"}

# These read a parse but not its entities, which take much of the parser's time.
_LSTMS = ("tagger", "tagger-ilp", "bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan")
IGNORE_ENTITIES = ("clarke-lapata", "oracle-tree", "transformer-ilp", *_LSTMS)

# The package with a saved model for each of these systems, which `model=bundled` opens.
BUNDLED_PACKAGE, BUNDLED = "compsuite.neural.bundled", ("hisan", "transformer-ilp")

DEFAULT_FOR_TEXT = "compact"

# The optional library that a system needs. The package's extra has the same name.
EXTRAS = {"transformer-ilp": "transformers", "llmlingua-2": "transformers", "llm": "openai"}

# Metrics that run a model, and so are computed only when named: name -> (class, default model, summary).
MODEL_METRICS = {
    "entailment": (
        "compsuite.neural.judges.entailment:Entailment",
        "cross-encoder/nli-MiniLM2-L6-H768",
        "the probability that the source entails the output, in percent",
    ),
    "grammar": (
        "compsuite.neural.judges.grammar.metric:Grammar",
        "bundled",
        "the chance that the output is a whole, grammatical sentence, in percent",
    ),
    "fluency": ("compsuite.neural.judges.fluency:Fluency", "gpt2", "SLOR, in nats a piece"),
    "bertscore": ("compsuite.neural.judges.bertscore:BERTScore", "roberta-base", "BERTScore F1, in percent"),
}

# The parser behind the guards on raw text.
SMALL_PARSER = "compsuite.neural.syntax.parser:SmallParser"

BACKENDS = {
    "native": ("compsuite.solvers.backends.native:solve", "exact dynamic programs, compiled with numba"),
    "viterbi": (
        "compsuite.solvers.backends.viterbi:solve",
        "exact for token and bigram scores; starts at once",
    ),
    "lagrangian": (
        "compsuite.solvers.backends.lagrangian:solve",
        "subgradient steps; gives a bound",
    ),
    "lp": ("compsuite.solvers.backends.lp:solve", "the linear relaxation; gives its bound"),
    "cbc": ("compsuite.solvers.backends.cbc:solve", "CBC, through PuLP"),
    "cpsat": ("compsuite.solvers.backends.cpsat:solve", "CP-SAT, from OR-Tools"),
    "highs": ("compsuite.solvers.backends.highs:solve", "HiGHS, through SciPy"),
}

CORPORA = {
    "demo": ("compsuite.corpora.demo:Demo", "model-written news sentences, shipped parsed"),
    "nw": ("compsuite.corpora.nw:NW", "Clarke and Lapata's written news"),
    "google": ("compsuite.corpora.google:Google", "Filippova and Altun's news, with 28,000 training pairs"),
    "google-full": ("compsuite.corpora.google_full:GoogleFull", "all 200,000 pairs, with their own trees"),
    "broadcast": ("compsuite.corpora.broadcast:Broadcast", "Clarke and Lapata's broadcast news; test only"),
    "bnc": ("compsuite.corpora.nw:BNC", "all of the written news as a test set; systems train on google"),
    "duc2004": (
        "compsuite.corpora.headlines:DUC2004",
        "news with four headlines each; systems train on google",
    ),
    "gigaword": ("compsuite.corpora.headlines:Gigaword", "news with its headlines; systems train on google"),
    "newsroom": (
        "compsuite.corpora.headlines:Newsroom",
        "headlines that are deletions; systems train on google",
    ),
    "headlines": ("compsuite.corpora.headlines:Headlines", "a small training set for duc2004 and gigaword"),
    "g1": ("compsuite.corpora.g1:G1", "Portuguese news with its headlines"),
    "hard": ("compsuite.corpora.hard:HardSet", "fixed problems for solvers, with no text"),
}

# Only torch knows which devices there are, so the runner reaches this by name too.
DEVICE_DESCRIBER = "compsuite.neural.training.devices:describe_device"
# Likewise for what it asks of the solvers.
PROBLEM_WRITER = "compsuite.solvers.problem_files:write_problem"
PROBLEM_STATER = "compsuite.solvers.problem_files:stated_problem"
CLAIM_CHECKER = "compsuite.solvers.audit:false_claims"

# Each is a file in matrix/experiments.
EXPERIMENTS = {
    "demo": "every kind of system on the embedded corpus; needs no download or parser",
    "main": "ILP, tree pruning, RL and neural systems on nw and google",
    "nw": "Matsumoto and Saito's comparison of ILP and RL",
    "google": "Kamigaito et al.'s comparison of networks",
    "solvers": "clarke-lapata's problems and thadani's, on each back end",
    "hard": "90 fixed and graded problems on each exact back end, against the best known objectives",
    "full": "every system but llm on nw, google and broadcast",
}
