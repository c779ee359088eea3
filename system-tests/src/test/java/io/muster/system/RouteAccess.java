package io.muster.system;

import io.muster.api.files.Digests;
import io.muster.harness.ApiClient;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A request for one route of the API, and what each role must get for it. The jobs are in queue {@code vision}: {@code
 * theirs} has ended, and {@code later} is an array that waits.
 *
 * @param name the method and the path, as in the OpenAPI document
 * @param statuses for a viewer, a submitter of another queue, the job's owner and an admin
 */
record RouteAccess(String name, String statuses, String job, String body) {
    static final List<RouteAccess> ALL = List.of(
            route("get /jobs", "200 200 200 200"),
            route("post /jobs", "403 403 201 201").with("{queue: vision, command: 'true'}"),
            route("post /job-numbers", "403 200 200 200"),
            route("post /sealed-env", "403 403 200 200").with("{queue: vision, env: {A: b}}"),
            route("get /me", "200 200 200 200"),
            route("get /jobs/{id}", "200 200 200 200"),
            route("get /jobs/{id}/elements", "200 200 200 200").of("later"),
            route("get /jobs/{id}/logs", "403 403 200 200"),
            route("get /jobs/{id}/logs/end", "403 403 200 200"),
            route("get /jobs/{id}/logs/warnings", "200 200 200 200"),
            route("get /jobs/{id}/outputs", "403 403 200 200"),
            route("post /jobs/{id}/cancel", "403 403 200 200"),
            route("post /jobs/{id}/update", "403 403 200 200").of("later").with("timeLimit: 1h"),
            route("post /jobs/{id}/hold", "403 403 200 200").of("later"),
            route("post /jobs/{id}/release", "403 403 200 200").of("later_1"),
            route("post /jobs/{id}/requeue", "403 403 200 200").of("later"),
            // Those who may retry it are told that it has not ended.
            route("post /jobs/{id}/retry", "403 403 409 409").of("later_1"),
            // These answer for each id, so a job of another queue is refused in the body.
            route("post /cancellations", "403 200 200 200").with("ids: [theirs]"),
            route("post /updates", "403 200 200 200").with("{ids: [later], timeLimit: 2h}"),
            route("post /holds", "403 200 200 200").with("ids: [later]"),
            route("post /releases", "403 200 200 200").with("ids: [later]"),
            route("post /requeues", "403 200 200 200").with("ids: [later]"),
            route("post /retries", "403 200 200 200").with("ids: [later]"),
            // Those who may look inside find neither a running task nor the session.
            route("post /jobs/{id}/exec", "403 403 409 409").with("command: [ls]"),
            route("get /jobs/{id}/exec/{session}/output", "403 403 410 410"),
            route("post /jobs/{id}/exec/{session}/input", "403 403 410 410"),
            route("post /jobs/{id}/exec/{session}/close", "403 403 410 410"),
            route("get /files/limits", "403 403 200 200"),
            // Those who are authorized get 400 for the body, or 404 for the digest.
            route("post /queues/{queue}/files/missing", "403 403 400 400").with("no list"),
            route("post /queues/{queue}/files/manifests", "403 403 400 400").with("no manifest"),
            route("get /queues/{queue}/files/manifests/{digest}", "403 403 404 404"),
            route("put /queues/{queue}/files/parts/{digest}", "403 403 400 400"),
            route("get /queues/{queue}/files/parts/{digest}", "403 403 404 404"),
            route("get /workers", "200 200 200 200"),
            route("get /machines", "200 200 200 200"),
            route("get /pools", "200 200 200 200"),
            route("post /pools/{name}/drain", "403 403 403 200"),
            route("post /pools/{name}/resume", "403 403 403 200"),
            // The admin is authorized, and gets 400 because the pool is not external.
            route("post /pools/{name}/join", "403 403 403 400"),
            route("post /pools/{name}/machines/{machine}/resume", "403 403 403 400"),
            // The admin is authorized, and gets 409 because the pool's policy keeps no reservations.
            route("post /reservations", "403 403 403 409").with("{queue: vision, workers: 1, from: 1h, for: 1h}"),
            route("get /reservations", "200 200 200 200"),
            route("get /reservations/{id}", "404 404 404 404"),
            route("delete /reservations/{id}", "403 404 404 404"),
            route("get /backup", "403 403 403 200"),
            // The admin is authorized, and gets 400 because the body is no backup.
            route("post /restore", "403 403 403 400"),
            route("get /settings", "403 403 403 200"),
            route("post /settings/reload", "403 403 403 200"),
            route("get /report", "200 200 200 200"),
            route("get /report/jobs", "200 200 200 200"),
            // Everyone is authorized, and gets 400 for the lack of a goal.
            route("get /tuning", "400 400 400 400"),
            route("get /budgets", "200 200 200 200"));

    /** The dashboard's data, and paths that only look like open ones. */
    static final List<String> OTHER_PATHS_WITH_A_TOKEN = List.of(
            "/ui/data/session",
            "/ui/data/cost",
            "/ui/data/pool/default",
            "/ui/data/efficiency/default",
            "/ui/assets/../data/cost",
            "/q/../api/v1/jobs",
            "/agent/v1/workers/../../../api/v1/jobs",
            "/q/%2e%2e/api/v1/jobs");

    /** What an agent posts under its worker's path. */
    static final List<String> AGENTS_POSTS = List.of(
            "/sync",
            "/leave",
            "/output?task=1.1.0&revision=0&position=0",
            "/exec/none/input",
            "/files/missing",
            "/files/outputs",
            "/files/checkpoints");

    String statusesFor(ApiClient api, Collection<String> tokens) {
        return tokens.stream()
                .map(token -> Integer.toString(statusFor(api.withToken(token))))
                .collect(Collectors.joining(" "));
    }

    private int statusFor(ApiClient api) {
        String path = name.substring(name.indexOf('/') + 1)
                .replace("{id}", job)
                .replace("{queue}", "vision")
                .replace("{digest}", Digests.of(new byte[0]))
                .replace("files/limits", "files/limits?queue=vision")
                .replace("{machine}", "desk")
                .replace("{session}", "none")
                .replace("{name}", "private");
        return switch (name.substring(0, name.indexOf(' '))) {
            case "get" -> api.get(path).status();
            case "put" -> api.put(path, new byte[1]).status();
            case "delete" -> api.delete(path).status();
            case "post" -> api.post(path, body).status();
            default -> throw new IllegalArgumentException("no request for " + name);
        };
    }

    private static RouteAccess route(String name, String statuses) {
        return new RouteAccess(name, statuses, "theirs", "");
    }

    private RouteAccess of(String id) {
        return new RouteAccess(name, statuses, id, body);
    }

    private RouteAccess with(String text) {
        return new RouteAccess(name, statuses, job, text);
    }
}
