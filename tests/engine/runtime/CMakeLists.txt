stridelab_test(runtime runtime_test.cpp stream_order_test.cpp waiting_test.cpp USES stridelab_runtime CUDA::toolkit)
stridelab_test(repeats repeats_test.cpp forecast_test.cpp vast_test.cpp USES stridelab_runtime stridelab_storage)
stridelab_test(nested nested_test.cpp USES stridelab_runtime stridelab_text)
stridelab_test(clocks clocks_test.cpp schedule_test.cpp USES stridelab_runtime)

pkg_check_modules(libseccomp REQUIRED IMPORTED_TARGET libseccomp)
stridelab_test_program(hosts hosts_test.cpp USES stridelab_runtime PkgConfig::libseccomp)
stridelab_entry(hosts COMMAND test_hosts --test-suite-exclude=qemu)
stridelab_entry(hosts.qemu COMMAND sh -c "command -v qemu-x86_64 || exit 77 && exec \"$0\" --test-suite=qemu"
                $<TARGET_FILE:test_hosts>)
