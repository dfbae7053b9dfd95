#include "web/server.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <thread>

#include "support/error.hpp"
#include "web/gate.hpp"
#include "web/page_files.hpp"

namespace stridelab::web {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* json_type = "application/json";

/// Returns the path with a slash at each end.
std::string folder_path(std::string path) {
  if (!path.starts_with('/')) path.insert(0, "/");
  return path.ends_with('/') ? path : path + '/';
}

/// Only the server's own files may be loaded. The editor adds a style sheet of its own, which has the nonce.
std::string content_policy(std::string_view nonce) {
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; font-src 'self'; "
      "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'self'",
      nonce);
}

/// A person who has opened a wrong address gets a plain sentence, and the page gets JSON.
void refuse(const httplib::Request& request, httplib::Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  request.method == "POST" ? response.set_content(failure_json(refusal.reason), json_type)
                           : response.set_content(refusal.reason + "\n", "text/plain; charset=utf-8");
}

/// It comes before the body is read.
std::optional<Refusal> check_body(const httplib::Request& request) {
  if (!request.get_header_value("Content-Type").starts_with(json_type) ||
      request.has_header("Content-Encoding"))
    return Refusal{415, "A call must be sent as application/json, and must not be compressed."};
  return std::nullopt;
}

}  // namespace

class Server::Http {
 public:
  Http(Lab& lab, const ServerOptions& options)
      : lab_(lab),
        gate_(options.token, options.origins, options.is_behind_proxy),
        page_(options.page_folder),
        base_path_(folder_path(options.base_path)),
        proxy_has_token_(options.is_behind_proxy && !options.token.empty()) {
    configure();
    route();
    bind(options.port);
  }

  std::uint16_t port() const { return port_; }
  std::string address() const {
    return fmt::format("http://{}:{}{}{}", loopback, port_, base_path_,
                       proxy_has_token_ ? "" : "?token=" + gate_.token());
  }
  const PageFiles& page() const { return page_; }

  void run(const std::stop_token& stop) {
    std::jthread listener([this](const std::stop_token& ended) {
      const std::stop_callback on_end(ended, [this] {
        server_.wait_until_ready();
        server_.stop();
      });
      server_.listen_after_bind();
    });
    server_.wait_until_ready();
    lab_.run(stop);
  }

 private:
  void configure() {
    // The library's default lets another process of the same user share the port, and take half its requests.
    server_.set_socket_options(
        [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    server_.set_tcp_nodelay(true);
    server_.set_payload_max_length(most_request_bytes);
    server_.set_keep_alive_max_count(10'000);
    // Each open connection holds a thread, and a browser opens up to six.
    server_.new_task_queue = [] { return new httplib::ThreadPool(6, 64, 256); };
    server_.set_default_headers({{"Content-Security-Policy", content_policy(nonce_)},
                                 {"Referrer-Policy", "no-referrer"},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"},
                                 {"Cache-Control", "no-store"}});
  }

  void route() {
    using Handled = httplib::Server::HandlerResponse;
    server_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (const auto refusal = check(request)) {
        refuse(request, response, *refusal);
      } else if (request.method == "POST") {
        return Handled::Unhandled;
      } else {
        send_file(request, response);
      }
      return Handled::Handled;
    });
    server_.Post(".*", [this](const auto& request, httplib::Response& response) { call(request, response); });
    server_.set_error_handler([](const httplib::Request& request, httplib::Response& response) {
      if (response.status == 413)
        refuse(request, response,
               {413, fmt::format("A request may have {} MiB at most.", most_request_bytes >> 20)});
    });
  }

  void bind(std::optional<std::uint16_t> wanted) {
    const std::uint16_t first = wanted.value_or(usual_port);
    if (first != 0 && server_.bind_to_port(loopback, first)) {
      port_ = first;
      return;
    }
    if (first != 0 && wanted) {
      throw Error(fmt::format(
          "Cannot listen on port {}: another program has it, or it is reserved. Choose another --port.",
          first));
    }
    // A failure leaves the library's server unusable until it is stopped.
    server_.stop();
    const int any = server_.bind_to_any_port(loopback);
    if (any <= 0) throw Error(fmt::format("Cannot listen on any port of {}.", loopback));
    port_ = static_cast<std::uint16_t>(any);
  }

  std::optional<Refusal> check(const httplib::Request& request) const {
    const std::string header = request.get_header_value("X-Stridelab-Token");
    if (auto refusal = gate_.check(
            {header.empty() ? request.get_param_value("token") : header, request.get_header_value("Host"),
             request.get_header_value("X-Forwarded-Host"), request.get_header_value("Origin")}))
      return refusal;
    if (!request.path.starts_with(base_path_)) return Refusal{404, "The lab is at " + base_path_ + "."};
    if (request.method == "POST") return check_body(request);
    if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
    return Refusal{405, "The lab takes only GET and POST."};
  }

  void send_file(const httplib::Request& request, httplib::Response& response) const {
    const std::string name = request.path.substr(base_path_.size());
    // A proxy that adds the token as a header keeps it from the browser, and so does the page.
    const bool has_token = request.get_param_value("token") == gate_.token();
    if (auto file = page_.find(name, has_token ? gate_.token() : "", nonce_))
      return response.set_content(std::move(file->bytes), file->media_type);
    const std::string problem = page_.problem();
    refuse(request, response,
           problem.empty() ? Refusal{404, "The lab has no such file."} : Refusal{503, problem});
  }

  void call(const httplib::Request& request, httplib::Response& response) try {
    response.set_content(lab_.call(request.path.substr(base_path_.size()), request.body), json_type);
  } catch (const Refused& refused) {
    refuse(request, response, {refused.status, refused.what()});
  } catch (const Error& error) {
    refuse(request, response, {422, error.what()});
  } catch (const std::exception& error) {
    refuse(request, response, {500, fmt::format("The lab itself has failed: {}", error.what())});
  }

  Lab& lab_;
  Gate gate_;
  PageFiles page_;
  std::string base_path_;
  bool proxy_has_token_;
  std::string nonce_ = random_word();
  std::uint16_t port_ = 0;
  httplib::Server server_;
};

Server::Server(Lab& lab, const ServerOptions& options) : http_(std::make_unique<Http>(lab, options)) {}
Server::~Server() = default;

std::uint16_t Server::port() const { return http_->port(); }
std::string Server::address() const { return http_->address(); }
std::string Server::page_problem() const { return http_->page().problem(); }
void Server::run(const std::stop_token& stop) { http_->run(stop); }

}  // namespace stridelab::web
