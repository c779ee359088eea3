package io.muster.dispatcher.commit;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.election.Member;
import io.muster.dispatcher.state.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Raises the stored {@link FeatureLevel} when something first needs it, and only if every dispatcher supports it. Until
 * then an older release can still take over, so an upgrade can be rolled back.
 */
public record FeatureLevelControl(Supplier<Member> oldestMember) {

    /** Returns whether the commit's state has the level now. */
    public boolean tryRaise(CommitBuilder builder, int level) {
        if (builder.state().featureLevel() < level && oldestMember.get().level() >= level) {
            builder.add(new Entry.Level(level));
        }
        return builder.state().featureLevel() >= level;
    }

    public boolean canReach(CommitBuilder builder, int level) {
        return builder.state().featureLevel() >= level || oldestMember.get().level() >= level;
    }

    /** Refuses jobs that a dispatcher could not honour if it took over. */
    public void requireLevelFor(CommitBuilder builder, List<JobSpec> jobs) {
        JobSpec mostDemanding = jobs.stream()
                .max(Comparator.comparingInt(FeatureLevel::neededBy))
                .orElse(null);
        if (mostDemanding != null) {
            require(builder, FeatureLevel.neededBy(mostDemanding), "job " + mostDemanding.id());
        }
    }

    /** Raises the level, or refuses {@code what} because of an older dispatcher. */
    public void require(CommitBuilder builder, int level, String what) {
        if (!tryRaise(builder, level)) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    what + " needs feature level " + level
                            + ", but the dispatcher at " + oldestMember.get().url()
                            + " runs an older release; send it again when every dispatcher has been upgraded");
        }
    }
}
