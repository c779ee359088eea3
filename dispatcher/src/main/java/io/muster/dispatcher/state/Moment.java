package io.muster.dispatcher.state;

/** Orders jobs or workers by a time or a cost, and equals by their number. */
record Moment(long at, long number) implements Comparable<Moment> {
    @Override
    public int compareTo(Moment other) {
        return at == other.at ? Long.compare(number, other.number) : Long.compare(at, other.at);
    }
}
