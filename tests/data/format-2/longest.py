import compsuite


@compsuite.register("longest")
class Longest(compsuite.Compressor):
    deterministic = True
    trained_on = "none"

    def priced(self, sentence, budget):
        scores = [len(word) + 1 / (1 + token) for token, word in enumerate(sentence.words)]
        return lambda price: compsuite.Compression([score > price for score in scores])

    def compress(self, sentence, budget):
        order = sorted(range(len(sentence)), key=lambda token: -len(sentence.words[token]))
        return compsuite.Compression([token in order[: budget.max_tokens] for token in range(len(sentence))])
