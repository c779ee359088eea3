package io.muster.protocol;

import io.muster.api.files.FileRoutes;
import io.muster.api.files.SavedFolderPage;

/**
 * The agents' routes for files. They lie under the worker's path and {@link #ROOT}, and take the query parameters
 * {@code task} and {@code revision}, as {@link AgentProtocol#OUTPUT} does. They reach the files of that task's queue,
 * and give 410 once the task is no longer assigned to the worker. A task stays assigned until its agent has reported its
 * result, so an agent saves first and reports afterwards.
 *
 * <p>{@link FileRoutes#MISSING}, {@link FileRoutes#PARTS} and the {@code GET} of {@link FileRoutes#MANIFESTS} work as
 * they do for users. Errors other than 401 and 410 are problem documents.
 */
public final class AgentFileRoutes {
    public static final String ROOT = "/files";

    /**
     * {@code POST} of a manifest saves it as the task's outputs and gives 204, or the errors of a user's manifest. A task
     * that has {@code outputs} saves them even if nothing matched, so that an earlier attempt's do not pass for its
     * own.
     */
    public static final String OUTPUTS = "/outputs";

    /**
     * {@code POST} of a manifest saves it as the task's checkpoint, in place of any that the task saved before.
     * {@code GET}, with an optional {@code cursor}, gives a {@link SavedFolderPage} with each rank's latest checkpoint
     * from earlier attempts, including ranks that the gang no longer has. That list does not change during an attempt.
     */
    public static final String CHECKPOINTS = "/checkpoints";

    /**
     * {@code GET}, with {@code job} and an optional {@code cursor}, gives a {@link SavedFolderPage} with the outputs of
     * one of the task's {@link TaskFiles#inputs}, from the latest attempt that saved any.
     */
    public static final String INPUTS = "/inputs";

    private AgentFileRoutes() {}
}
